"""Everything that is arithmetic or files. Never imports bpy."""

"""The rig and its skin."""

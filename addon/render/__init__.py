"""Pictures, videos and saved scenes, which a second Blender makes."""

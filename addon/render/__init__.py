"""Pictures of the stage and saved scenes, which a second Blender makes."""

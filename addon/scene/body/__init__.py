"""The rig and its mannequin."""

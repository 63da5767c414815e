"""Plain functions that build and change Blender data. Operators call them, and so can scripts."""

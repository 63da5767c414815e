"""Draws dancers, from their footage or as figures, into pictures and videos. None of it needs Blender.

PyAV and Pillow are imported inside functions, so that Blender can name these without loading them.
"""

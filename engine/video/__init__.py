"""Turns a video into takes: decoding, finding and following people, and lifting their poses onto a floor.

PyAV, LiteRT and Pillow are imported inside functions, so that Blender can name these without loading them.
"""

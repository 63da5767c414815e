"""Draws a judged team without Blender: on one floor, from above, and as a strip of its unison."""

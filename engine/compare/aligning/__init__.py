"""Finds the moment of the standard that each frame of a take is dancing."""

"""The learnt layers, and their optimiser."""

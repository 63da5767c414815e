"""Judges a team: roles, one alignment for all, unison, formation and waves."""

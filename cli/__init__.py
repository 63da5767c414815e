"""The commands and the worker's loop."""

"""A correction's data, and its words."""

"""The Standard step: making standards, and keeping the library."""

"""The Review step: comparing the dancers with a standard, and giving the teacher the last word."""

"""The Send step: what goes home, teaching videos, and the class report."""

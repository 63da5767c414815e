"""Tells faults from ordinary variation in an aligned take, and prices them."""

"""The skeleton, the take, and what can be worked out from one take alone."""

"""Blind self-recognition trials: the protocol, the plan, the answers and the statistics."""

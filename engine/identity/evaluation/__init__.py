"""Cross-validation of identification and its baselines."""

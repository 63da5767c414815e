"""Cross-validation of the network and its baselines."""

"""ROCKET: fixed random convolutions, with ridge regression on top."""

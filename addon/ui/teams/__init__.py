"""The Team step: pairs and teams, their standards, and how they dance together."""

"""The user's folder of takes, standards, models and trials."""

"""The Trial step: planning and running blind trials."""

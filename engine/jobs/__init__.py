"""Every use case, once, as a typed function that buttons and commands both call."""

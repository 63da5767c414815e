"""The participant's window in a blind trial."""

"""What the teacher says about a take, and how they mark a class. It is laid over each new analysis, and wins."""

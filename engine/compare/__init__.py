"""Standards, and how a take differs from one."""

"""Several people's ratings of the same takes: how well they agree, and how near a method comes to that."""

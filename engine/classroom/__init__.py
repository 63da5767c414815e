"""A class's results, its report, and the plan of its videos."""

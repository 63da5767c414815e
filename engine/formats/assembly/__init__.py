"""From candidates to takes: choosing one, tracking its people, and finding its clock and axes."""

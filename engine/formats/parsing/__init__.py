"""From bytes to tables of numbers, with no knowledge of any one layout."""

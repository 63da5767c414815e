"""Who is dancing, what sets them apart, and who moves like them."""

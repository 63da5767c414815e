"""The lacquers, silks and foils that the props are made of."""

DEEP_RED, RED, ORANGE, PINK = "#7d0d12", "#d21f1f", "#f2701d", "#f0707f"
BRONZE, GOLD, PALE_GOLD = "#b8741a", "#f5b726", "#ffe48a"
DEEP_GREEN, GREEN, PALE_GREEN = "#064a40", "#0f8f6c", "#7fe0b0"
BLUE, SILVER = "#1c4fb0", "#dff1ff"
BLACK, IVORY, WHITE = "#15100f", "#f3e3c0", "#ffffff"
FLAME = (DEEP_RED, RED, RED, ORANGE, PALE_GOLD)
JADE = (DEEP_GREEN, GREEN, GREEN, PALE_GREEN)
HAIR = ("#d8cdbb", WHITE, WHITE)

"""What every step of the sidebar is built on: its operators, lists, panels and preferences."""

"""What generated checks and patterns call."""

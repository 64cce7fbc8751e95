"""What generated op, type and builder classes are made of."""

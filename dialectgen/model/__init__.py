"""Records to a frozen, checked dialect model."""

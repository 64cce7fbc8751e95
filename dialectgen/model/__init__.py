"""Records to a frozen, checked dialect model. Nothing here is public."""

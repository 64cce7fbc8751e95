"""Products in fixed vectors, for NEON and for any other CPU."""

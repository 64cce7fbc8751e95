"""Changing the types of values, and checking that nothing illegal is left."""

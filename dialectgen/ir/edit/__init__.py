"""Editing functions in constant time, with use lists that stay right."""

"""Compiling, linking and running modules."""

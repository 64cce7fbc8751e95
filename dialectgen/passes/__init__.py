"""The shipped passes."""

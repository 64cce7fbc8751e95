"""The bang operators: how each is typed, and what it computes."""

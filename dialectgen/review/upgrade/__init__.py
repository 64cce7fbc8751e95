"""Stored IR after a change to a dialect: the calls that it breaks, and their new text."""

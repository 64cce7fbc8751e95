"""Visitors, and the sets and maps that are keyed by a kind of instruction."""

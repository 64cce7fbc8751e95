"""Declarative patterns: reading `Pat` records, and checking their types."""

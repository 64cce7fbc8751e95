"""Proving declarative patterns: choosing types, reading ops by their meanings, and asking."""

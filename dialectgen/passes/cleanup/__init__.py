"""Passes that simplify any module."""

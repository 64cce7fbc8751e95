"""Passes, their options, and the manager that runs them."""

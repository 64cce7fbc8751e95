"""Lints and semantic diffs over dialect models."""

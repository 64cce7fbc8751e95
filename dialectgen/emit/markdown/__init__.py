"""The model as Markdown references."""

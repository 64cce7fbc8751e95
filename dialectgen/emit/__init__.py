"""A dialect model to Python, Markdown or JSON."""

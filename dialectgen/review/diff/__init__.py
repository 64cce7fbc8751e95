"""What changed between two models, and what each change breaks."""

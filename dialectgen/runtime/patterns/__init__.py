"""What generated patterns and meanings call: to match, to compute, and to build."""

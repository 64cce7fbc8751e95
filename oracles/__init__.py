"""Cases, and the outside references that judge them. Tests run samples and benchmarks sweep."""

"""TableGen text to records."""

"""Recognising, visiting and verifying ops."""

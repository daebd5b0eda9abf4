"""Frozen records and the error types."""

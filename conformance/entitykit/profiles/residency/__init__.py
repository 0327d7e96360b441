"""Procedures and fuzzing for `residency`."""

"""Procedures and fuzzing for `blocks`."""

"""Procedures and fuzzing for the `run-store` profile."""

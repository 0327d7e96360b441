"""Procedures and fuzzing strategies of the `avatar` profile."""

"""Measures what the kit catches, and that it raises no false alarm. `docs/detection.md` has the commands."""

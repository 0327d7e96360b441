"""The `identity` profile."""

"""The `identity-write` profile."""

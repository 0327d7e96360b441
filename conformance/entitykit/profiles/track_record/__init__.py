"""The `track-record` profile."""

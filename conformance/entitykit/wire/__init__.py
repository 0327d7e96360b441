"""Reaching an implementation: its processes and the protocol of `spec/protocol.md`."""

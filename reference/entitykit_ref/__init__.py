"""The reference implementation of the entitykit spec: one subpackage a profile."""

"""The entitykit runner: checks an implementation against the spec."""

__version__ = "0.3.0"

"""The error that means "no verdict"."""


class CannotRun(Exception):
    """The check could not run. The message names the cause, and the command exits with 2."""

"""Why an operation on a model was not carried out."""


class InvalidLocks(ValueError):
    """A list of locks is malformed. Nothing was changed."""


class LoadFailed(Exception):
    """The model is not resident, and could not be loaded."""


class UnloadFailed(Exception):
    """The model's memory was not returned, so it is still resident."""

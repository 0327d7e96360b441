"""The two ways in which an identity is refused."""


class IdentityInvalid(ValueError):
    """A value is out of bounds. `field` names it, as in `voice.speed`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(field, message)
        self.field = field

    def __str__(self) -> str:
        return ": ".join(self.args)


class IdentityUnreadable(ValueError):
    """A stored identity cannot be read in full. When a field is at fault, `__cause__` names it."""

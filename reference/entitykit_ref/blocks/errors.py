"""How a call is refused."""


class BlockRefused(ValueError):
    """Nothing was changed. `code` is one of the spec's refusals, such as `out_of_date`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return ": ".join(self.args)

"""How a model is named: a provider and a model, and nothing else."""

from typing import NamedTuple

from entitykit_ref.text import trim

TASK = "text_generation"
_ID_PREFIX = f"local:{TASK}:"


class InvalidLocks(ValueError):
    """A list of locks is malformed. Nothing was changed."""


class Pair(NamedTuple):
    provider: str
    model: str

    def __str__(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def runtime_id(self) -> str:
        return f"{_ID_PREFIX}{self.provider}:{self.model}"


def pair_of(provider: object, model: object) -> Pair | None:
    """None unless both are text that is not blank."""
    if not (isinstance(provider, str) and isinstance(model, str)):
        return None
    pair = Pair(trim(provider).lower(), trim(model))
    return pair if all(pair) else None


def select(provider: object = None, model: object = None, runtime_id: object = None) -> Pair | None:
    """The pair if it is given, and else the one that the id names."""
    if pair := pair_of(provider, model):
        return pair
    if isinstance(runtime_id, str) and runtime_id.startswith(_ID_PREFIX):
        provider, _, model = runtime_id.removeprefix(_ID_PREFIX).partition(":")
        return pair_of(provider, model)
    return None


def parse_locks(locks: object) -> set[Pair]:
    if not isinstance(locks, list | tuple | None):
        raise InvalidLocks(f"the model locks must be a list, got {locks!r}")
    return {_parse_lock(entry) for entry in locks or ()}


def _parse_lock(entry: object) -> Pair:
    match entry:
        case {"provider": provider, "model": model} | [provider, model] if pair := pair_of(provider, model):
            return pair
    raise InvalidLocks(f"a model lock needs a provider and a model, got {entry!r}")

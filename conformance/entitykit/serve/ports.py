"""Helps to serve a Python module that someone else wrote, knowing only the names that it exports."""

import importlib
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from entitykit.serve.server import Offer, Refusal, Unavailable, describe


def import_user_module(name: str) -> ModuleType:
    """Import from the current directory or PYTHONPATH."""
    if str(Path.cwd()) not in sys.path[:1]:
        sys.path.insert(0, str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            advice = " (give its import name, without .py)" if name.endswith(".py") else ""
            raise Unavailable(f"no such module: {name} is not in this directory or on PYTHONPATH{advice}") from None
        raise Unavailable(f"importing {name} raised {describe(error)}") from None


def claim(module: ModuleType, profile: str, functions: Collection[str], offer: Offer) -> Offer:
    """`offer`, if the module exports at least half of a profile's functions.

    So a port that forgot one function fails its cases, and one that borrows a helper claims nothing.
    """
    missing = [name for name in functions if not callable(getattr(module, name, None))]
    if 2 * len(missing) <= len(functions):
        return offer
    if len(missing) == len(functions):
        return Offer()
    return Offer(notes=[f"`{profile}` is not claimed: {module.__name__} lacks {', '.join(missing)}."])


def is_a(error: BaseException | None, class_name: str) -> bool:
    """Exceptions are told by name, since each port defines its own classes."""
    return any(base.__name__ == class_name for base in type(error).__mro__)


@contextmanager
def refusing(kind: type[Exception], code: str) -> Iterator[None]:
    """Report `kind` as a refusal. The subclasses that bugs raise stay crashes."""
    try:
        yield
    except (KeyError, IndexError, UnicodeError):
        raise
    except kind as error:
        raise Refusal(code, error) from None

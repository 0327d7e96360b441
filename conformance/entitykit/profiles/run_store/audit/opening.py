"""Opens a store on data that is already there. Factories make a new store wherever they find none."""

import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

from entitykit.errors import CannotRun
from entitykit.profiles.run_store.binding.loading import function_named
from entitykit.profiles.run_store.binding.objects import has_method
from entitykit.serve.server import Unavailable, describe


class NoStore(CannotRun):
    """The directory is probably the wrong one."""


@contextmanager
def existing_store(name: str, directory: Path | None) -> Iterator[Any]:
    """If there turns out to be none, whatever the factory made in the directory is taken back."""
    if directory and not directory.is_dir():
        raise CannotRun(f"{directory} is no directory; name the one that your application gives the factory")
    made = _forbid_a_new_store(directory.resolve()) if directory else []
    try:
        store = _opened(name, directory)
        if not has_method(store, "load"):
            raise NoStore(f"{name} returned {type(store).__name__}, which has no load() and so is no run store")
        yield store
    except NoStore:
        for path in reversed(made):
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise


def _opened(name: str, directory: Path | None) -> Any:
    try:
        factory: Any = function_named(name)
        if directory:
            return factory(directory.resolve())
        return factory(*[_NoDirectory()][: len(_required(factory))])
    except Unavailable as error:
        raise CannotRun(str(error)) from None
    except CannotRun:
        raise
    except (Exception, SystemExit) as error:
        advice = "" if directory else "; if it needs a directory, name that after it"
        raise CannotRun(f"calling {name} raised {describe(error)}{advice}") from None


def _required(factory: Any) -> list[inspect.Parameter]:
    return [each for each in inspect.signature(factory).parameters.values() if each.default is each.empty]


class _NoDirectory:
    """For a factory that ignores its argument. A made-up path would give one that does not a new store."""

    def _refuse(self, *_: object) -> NoReturn:
        raise CannotRun("the factory uses its directory, so name that after it: audit-store MODULE:FACTORY DIRECTORY")

    __getattr__ = __fspath__ = __str__ = __repr__ = __truediv__ = _refuse


def _forbid_a_new_store(directory: Path) -> list[Path]:
    """From now on, this process makes no SQLite database in the directory, and nothing at all if it is empty.

    Beside existing data a store may still make what it needs to read, such as a lock file. Gives the list of those.
    """
    empty = not any(directory.iterdir())
    made: list[Path] = []

    def refuse_to_create(event: str, arguments: tuple[Any, ...]) -> None:
        creates = event in ("sqlite3.connect", "os.mkdir") or (event == "open" and arguments[2] & os.O_CREAT)
        if not creates or isinstance(arguments[0], int) or str(arguments[0]).startswith((":memory:", "file:")):
            return
        path = Path(os.fsdecode(arguments[0])).resolve()
        if directory not in path.parents or path.exists():
            return
        if empty or event == "sqlite3.connect":
            raise NoStore(f"{directory} holds no such store: opening it would have created {path.name}")
        made.append(path)

    sys.addaudithook(refuse_to_create)
    return made

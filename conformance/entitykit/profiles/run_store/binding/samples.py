"""Stores that a process makes for itself, to try a factory out. The runner tidies up after them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from entitykit.profiles.run_store.binding.objects import Factory, release
from entitykit.profiles.run_store.target import DONE, SAMPLES
from entitykit.serve.server import Unavailable, describe


def none_yet() -> bool:
    """Whether this is the run's first process."""
    return not Path(tempfile.gettempdir(), SAMPLES).exists()


@contextmanager
def new_directory() -> Iterator[Path]:
    folder = Path(tempfile.gettempdir(), SAMPLES).resolve()
    folder.mkdir(exist_ok=True)
    directory = Path(tempfile.mkdtemp(prefix="entitykit-", dir=folder))
    yield directory
    directory.with_suffix(DONE).touch()


def made(name: str, factory: Factory, directory: Path) -> Any:
    try:
        store = factory(directory)
    except (Exception, SystemExit) as error:
        raise Unavailable(f"calling {name} with a directory raised {describe(error)}") from None
    if store is None:
        raise Unavailable(f"{name} returned None, not a store")
    return store


@contextmanager
def sample(name: str, factory: Factory) -> Iterator[Any]:
    with new_directory() as directory:
        yield (store := made(name, factory, directory))
        release(store)

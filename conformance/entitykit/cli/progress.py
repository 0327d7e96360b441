"""A progress bar on a terminal, and nothing in a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Reading = tuple[float, float | None, str]
"""How much is done, of how much, and a few words for beside the bar."""


@contextmanager
def progress_bar(read: Callable[[], Reading]) -> Iterator[None]:
    """`read` is called from another thread, a few times a second."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def draw() -> Table:
        done, total, words = read()
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(total, done, width=30), words)
        return row

    with Live(get_renderable=draw, console=Console(stderr=True), transient=True, refresh_per_second=8):
        yield

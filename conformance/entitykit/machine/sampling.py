"""Which trials to make when there is no time for all. The choice is the same in every run."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

T = TypeVar("T")


def ends_first(items: Sequence[T]) -> list[T]:
    """The first and the last, and then ever finer steps between them."""
    between = sorted(range(1, len(items) - 1), key=lambda index: -(index & -index))
    return [items[index] for index in dict.fromkeys([0, len(items) - 1, *between])] if items else []


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def in_turn(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """One of each group, then a second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*groups)) if item is not None)


def varied(items: Iterable[T], key: Callable[[T], Hashable]) -> Iterator[T]:
    """All the items, in an order of which any beginning has as many different keys as it can."""
    return in_turn(map(ends_first, ends_first(grouped(items, key))))

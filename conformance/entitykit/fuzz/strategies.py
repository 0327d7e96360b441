"""Strategies that several profiles use."""

from random import Random
from typing import Any

from hypothesis import strategies as st

from entitykit.cases.steps import Step

# Characters on which languages and libraries disagree.
AWKWARD = " \t\n\r\0\x1c\x1f\x7f\x85\xa0\xad\u200b\u200d\u2028\u2029\u3000\ufeff\ufe0f\u0301\u0663é星😀\"\\/<&%_:#@,.*'"


def awkward_text(min_size: int = 0, max_size: int = 6) -> st.SearchStrategy[str]:
    return st.text(st.sampled_from("abZ09" + AWKWARD), min_size=min_size, max_size=max_size)


def call(method: str, save: str | None = None, **params: Any) -> st.SearchStrategy[Step]:
    """A call step. Each param is a strategy or a constant, and is a template."""
    drawn = {key: value if isinstance(value, st.SearchStrategy) else st.just(value) for key, value in params.items()}
    saving = {"save": save} if save else {}
    return st.fixed_dictionaries(drawn).map(lambda values: {"call": method, "params": values, **saving})


def sources(most: int) -> st.SearchStrategy[list[Random]]:
    """A source of its own for each part of a script, so that the rest stays as it is when shrinking drops a part."""

    def seeded(kept: list[bool], seed: int) -> list[Random]:
        places = [place for place, keep in enumerate(kept) if keep] or [0]
        return [Random(f"{most} {seed} {place}") for place in places]

    return st.builds(seeded, st.lists(st.booleans(), min_size=most, max_size=most), st.integers(0, 2**16))

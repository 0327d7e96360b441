"""The tokens of a run, and of the tree below it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from entitykit_ref.run_store import record_tokens
from entitykit_ref.track_record.runs import Run

Counts = Sequence[int]
"""Input, output and total."""
TokensOf = Callable[[str], Iterable[Counts]]
"""Gives the counts of a run's own ledger records, which it may have added up."""


@dataclass(frozen=True)
class TokenCounts:
    input: int = 0
    output: int = 0
    total: int = 0

    def plus(self, other: "TokenCounts") -> "TokenCounts":
        return TokenCounts(self.input + other.input, self.output + other.output, self.total + other.total)


def added_up(counts: Iterable[Counts]) -> TokenCounts:
    tokens_in = tokens_out = total = 0
    for more_in, more_out, more in counts:
        tokens_in, tokens_out, total = tokens_in + more_in, tokens_out + more_out, total + more
    return TokenCounts(tokens_in, tokens_out, total)


def token_counts_of_records(records: Iterable[Mapping[str, Any]]) -> TokenCounts:
    return added_up(map(record_tokens, records))


def ledger_token_counts(ledger_store: Any, run_ids: Sequence[str]) -> dict[str, TokenCounts]:
    """Each run's own tokens. It reads the records, since `metrics_many` follows other rules on some ledgers."""
    return {run_id: token_counts_of_records(ledger_store.list(run_id)) for run_id in run_ids}


class Trees:
    """Each run belongs to the nearest counted run at or above it, so that no token counts twice."""

    def __init__(self, runs: Iterable[Run], counted: Iterable[Run], tokens_of: TokensOf) -> None:
        self._tokens_of = tokens_of
        self._children: dict[str | None, list[str]] = defaultdict(list)
        roots = {run.run_id for run in counted}
        for run in runs:
            if run.run_id not in roots:
                self._children[run.parent_run_id].append(run.run_id)

    def tokens(self, roots: Iterable[Run]) -> TokenCounts:
        return added_up(self._counts([run.run_id for run in roots]))

    def _counts(self, pending: list[str]) -> Iterator[Counts]:
        while pending:
            run_id = pending.pop()
            pending += self._children.get(run_id, ())
            yield from self._tokens_of(run_id)

"""The tokens of a run, and of the tree below it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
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


def children_by_parent(runs: Iterable[Run], counted: set[str]) -> dict[str | None, list[str]]:
    """A counted run is nobody's child, so that no token counts twice."""
    children = defaultdict(list)
    for run in runs:
        if run.run_id not in counted:
            children[run.parent_run_id].append(run.run_id)
    return children


def tree_tokens(roots: list[str], children: Mapping[str | None, list[str]], tokens_of: TokensOf) -> TokenCounts:
    tree = [*roots]
    for run_id in tree:  # It grows as it is walked.
        tree += children.get(run_id, ())
    return added_up(counts for run_id in tree for counts in tokens_of(run_id))

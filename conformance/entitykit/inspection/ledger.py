"""Reads a home's ledger in one pass, keeping only each run's token counts and the decisions."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from entitykit.inspection.documents import DAMAGE, decode_record
from entitykit_ref.run_store import record_tokens
from entitykit_ref.text import MAX_INTEGER
from entitykit_ref.track_record.occurrences import Record, is_decision
from entitykit_ref.track_record.tokens import Counts

_QUERIES = {
    "ledger": "SELECT run_id, CAST(seq AS INTEGER), CAST(record_json AS BLOB) FROM ledger",
    "steps": "SELECT run_id, CAST(seq AS INTEGER), CAST(document AS BLOB) FROM steps",
}
"""By table: upstream's, and the reference's."""


class Ledger:
    def __init__(self) -> None:
        self.exists = False
        self.damage: list[str] = []
        self._tokens: dict[str, Counts] = {}
        self._decisions: dict[str, list[tuple[int, Record]]] = defaultdict(list)

    def tokens_of(self, run_id: str) -> Iterable[Counts]:
        return (self._tokens[run_id],) if run_id in self._tokens else ()

    def decisions_of(self, run_id: str) -> Iterable[Record]:
        return [record for _, record in sorted(self._decisions[run_id], key=lambda numbered: numbered[0])]

    def read(self, connection: sqlite3.Connection, tables: set[str]) -> None:
        for table in tables & _QUERIES.keys():
            self.exists = True
            self._add(connection.execute(_QUERIES[table]))

    def _add(self, rows: Iterable[tuple[str, int | None, bytes | None]]) -> None:
        for run_id, seq, content in rows:
            try:
                record = decode_record(content)
            except DAMAGE as error:
                self.damage.append(f"run {run_id}: ledger record {seq} is damaged: {error}")
                continue
            more_in, more_out, more = record_tokens(record)
            if abs(more_in) + abs(more_out) + abs(more) > MAX_INTEGER:
                self.damage.append(f"run {run_id}: ledger record {seq} has more than {MAX_INTEGER:,} tokens")
            elif more_in or more_out or more:
                tokens_in, tokens_out, total = self._tokens.get(run_id, (0, 0, 0))
                self._tokens[run_id] = (tokens_in + more_in, tokens_out + more_out, total + more)
            elif is_decision(record):
                self._decisions[run_id].append((seq or 0, record))

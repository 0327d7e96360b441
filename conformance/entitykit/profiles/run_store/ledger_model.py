"""The spec's ledger as a dictionary of lists, and the check of a ledger against it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from entitykit.cases.matching import has, one_of
from entitykit.cases.trial import Failure, Peer, expect
from entitykit.cases.variations import DENSE
from entitykit.profiles.run_store.records import EVERYTHING, Json, moment, record

_KEY_WINDOW = 256
_PAGES = (100, 1_024, EVERYTHING)


def step(number: int, run_id: str, **fields: Any) -> Json:
    """Three numbers in a row make one step, which begins, completes and is replayed. Times tie, and run backwards."""
    usage = {"total_tokens": 2**29 + number}
    ending = {"status": "started"} if number % 3 == 2 else {"result": {"usage": usage, "text": DENSE}}
    shared = {"idempotency_key": f"key-{(number + 1) // 3}", "started_at": moment(-(number // 397))}
    return record(f"step-{(number + 1) // 3}", run_id, effect={"type": "llm_call"}, **shared, **ending) | fields


class LedgerModel:
    def __init__(self, capabilities: Collection[str]) -> None:
        self.records: defaultdict[str, list[Json]] = defaultdict(list)
        self._capabilities = capabilities

    def add(self, *records: Json) -> None:
        for each in records:
            self.records[each["run_id"]].append(each)

    def check(self, ledger: Peer, run_id: str, when: str, **via: str) -> None:
        """Ask all that the ledger can tell of one run. `when` completes a sentence."""
        listed = ledger.call("ledger.list", {"run_id": run_id, **via})
        records, message = self.records[run_id], f"`list` is wrong {when}"
        expect(len(listed), len(records), message)
        for number, (found, each) in enumerate(zip(listed, records, strict=True), 1):
            if not each.items() <= found.items() or found.get("seq", number) != number:
                expect(found, has(each | ({"seq": number} if "seq" in found else {})), f"{message}: record {number}")
        for name, params, expected, requirement in self._questions(run_id):
            if f"ledger_{name}" in self._capabilities:
                try:
                    expect(ledger.call(f"ledger.{name}", params | via), expected, f"`{name}` is wrong {when}")
                except Failure as failure:
                    failure.requirement = requirement
                    raise

    def _questions(self, run_id: str) -> Iterator[tuple[str, Json, Any, str]]:
        records, run, runs = self.records[run_id], {"run_id": run_id}, {"run_ids": [run_id]}
        completed = [each for each in records if each["status"] == "completed"]
        yield "count", run, len(records), "RS-COUNT"
        yield "count_many", runs, {run_id: len(records)} if records else one_of({}, {run_id: 0}), "RS-COUNT"
        yield "last_record", run, has(records[-1]) if records else None, "RS-LAST"
        calls = [each for each in completed if each["effect"]["type"] == "llm_call"]
        steps = has({"steps": len(completed), "llm_calls": len(calls)})
        yield "metrics_many", runs, {run_id: steps} if completed else {}, "RS-METRICS"
        if calls:
            total = sum(each["result"]["usage"]["total_tokens"] for each in calls)
            yield "metrics_many", runs, {run_id: has({"tokens_total": total})}, "RS-TOKENS"
        for limit in _PAGES if len(records) > _PAGES[0] else _PAGES[:1]:
            after = len(records) // 50 if limit > _PAGES[0] else max(len(records) - 3, 0)
            page = [has({"step_id": each["step_id"], "status": each["status"]}) for each in records[after:][:limit]]
            expected = {"records": page, "next_cursor": after + len(page)}
            yield "list_after", {**run, "after": after, "limit": limit}, expected, "RS-CURSOR"
        recent = records[-_KEY_WINDOW:]
        for key in dict.fromkeys(each["idempotency_key"] for each in recent[:4] + recent[-2:]):
            oldest = next((each for each in completed if each["idempotency_key"] == key), None)
            if oldest is None or oldest in recent:
                result = oldest and oldest["result"]
                yield "find_completed_result", {**run, "idempotency_key": key}, result, "RS-IDEMPOTENT"

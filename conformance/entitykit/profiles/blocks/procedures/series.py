"""Long series of writes, with twins and refusals among them, against the model."""

import unicodedata
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from entitykit.cases.lookalikes import SPACES
from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.pacing import rounds
from entitykit.cases.trial import Call, Failure, Peer, Trial, expect
from entitykit.cases.variations import DENSE
from entitykit.profiles.blocks.model import Model
from entitykit.profiles.blocks.scope import AGENT, CUSTOMER, TIER_1, TIER_2, USER, Scope, write

_TIED = 97
_TEXT = "Caf\xe9 <a&z> \ufb01n 1\nAa plumless"
_TWINS = [
    *(unicodedata.normalize(form, _TEXT) for form in ("NFD", "NFKC")),
    *(_TEXT.lower(), _TEXT.upper(), _TEXT[::-1], _TEXT[:-1]),
    *(_TEXT.replace("\n", end) for end in ("\r\n", "\r", " \n", "\n\n", "\\n", " ")),
    *(_TEXT.replace(" ", space) for space in (*SPACES, "  ", "") if space != " "),
    *(text for mark in " \t\n\xa0\u3000\x1f\ufeff\u200b" for text in (mark + _TEXT, _TEXT + mark)),
    *(_TEXT.replace(*pair) for pair in (("\xe9", "e"), ("\xe9", "\xe8"), ("&", "&amp;"), ("<", "\\u003c"))),
    *(_TEXT.replace(*pair) for pair in (("a&", "%"), ("&", "_"), ("1", "01"), ("Aa", "BB"))),
    _TEXT.replace("plumless", "buckeroo"),
]
"""The last two have the text's Java hash, and its words' CRC-32."""

_TIMES = [
    *("1969-12-31T23:59:59Z", "1999-12-31T23:59:59.999Z", "2026-03-01T10:00:00Z", "2026-03-01T10:00:00.5Z"),
    *("2026-03-01T10:00:00.51Z", "2026-03-01T10:00:01+00:00", "2026-03-01T01:00:02-09:00"),
    *("2026-03-02T00:00:03+14:00", "2026-03-01T10:00:04Z", "2038-01-19T03:14:08Z", "2262-04-12T00:00:00Z"),
    "9999-01-01T00:00:00Z",
]
"""Each is later than the one before."""


def _dated(trial: Trial, number: int) -> dict[str, str]:
    """Long ago, and the same for many numbers in a row."""
    minute, second = divmod(number // _TIED, 60)
    return {"now": f"2001-01-01T00:{minute:02}:{second:02}Z"} if "clock" in trial.capabilities else {}


@procedure(
    "blocks/sequence",
    "Every read follows a long series of writes",
    ["BL-ACTIVE", "BL-HISTORY", "BL-PENDING"],
    added="1.2",
    hint="Whatever you cache must be keyed by the store and the whole scope, and follow the writes of other processes.",
)
def sequence(trial: Trial) -> None:
    """Two processes write to scopes that are nearly the same, in two stores. Each reads before and after."""
    random, peers, model = Random(1), trial.processes(2), Model()
    trial.home.write({"a": {"dir": []}, "b": {"dir": []}})
    first = Scope(str(trial.home.path / "a"), AGENT, CUSTOMER, USER, TIER_1)
    twins: list[dict[str, Any]] = [
        *({"home": str(trial.home.path / "b")}, {"agent_id": AGENT[:-1] + "2"}, {"user_id": USER[:-1] + "2"}),
        *({"customer_id": None}, {"customer_id": USER, "user_id": None}, {"block_key": "presence"}),
    ]
    scopes = [first] * 3 + [replace(first, **twin) for twin in twins] + [replace(first, block_key=TIER_2)] * 3
    for _ in rounds(trial, 25, seconds=12):
        scope, reader = random.choice(scopes), random.choice(peers)
        model.check(reader, scope, "after writes to other scopes")
        for _ in range(random.choice([1, 1, 2])):
            _write_any(random, model, random.choice(peers), scope)
        model.check(reader, scope, "when it is read again after a write")


def _write_any(random: Random, model: Model, peer: Peer, scope: Scope) -> None:
    parent = (model.active(scope) or {}).get("version_id")
    pending, past = model.versions(scope, "proposed"), model.versions(scope, "active", "superseded")
    current = [version for version in pending if version["parent_version_id"] == parent]
    choices: list[tuple[Any, Any]] = [(model.seed, "abc"), *[(model.propose, "abc")] * 3, (model.rollback, past)]
    choices += [(model.consent, current), (model.reject, pending)] * 2
    call, arguments = random.choice([choice for choice in choices if choice[1]])
    call(peer, scope, random.choice(arguments))


@procedure(
    "blocks/twin-texts",
    "A text that is nearly the active one is another text",
    ["BL-DEDUP-ONLY", "BL-CONTENT"],
    added="1.2",
    hint="Compare and store the whole text exactly: no collation, normalising, escaping, prefix or short hash.",
)
def twin_texts(trial: Trial) -> None:
    """Each proposal differs from the active text in normal form, case, a line end, a space, or one far character."""
    trial.adapter.connection.timeout *= 6  # The pool sets it again for the next case.
    peer, model, long = trial.adapter, Model(), f"{DENSE}\r\n" * (21_000 if trial.thorough else 1_500)
    for base, twins in ((_TEXT, _TWINS), (f"{long}a{long}a", [f"{long}b{long}a", f"{long}a{long}b"])):
        scope = Scope.new(trial, TIER_1)
        model.seed(peer, scope, base)
        for twin in twins:
            try:
                model.propose(peer, scope, twin, rationale=twin[:70_000])
            except Failure as failure:
                is_active = any(each.path == "version.status" for each in failure.differences)
                is_text = any(each.path.startswith(("version.content", "version.rat")) for each in failure.differences)
                failure.requirement = "BL-DEDUP-ONLY" if is_active else "BL-CONTENT" if is_text else failure.requirement
                raise
        model.check(peer, scope, "for texts that look alike")
        chosen = model.consent(peer, scope, model.versions(scope)[1])
        model.rollback(peer, scope, chosen)
        if "tool" in trial.capabilities:
            _propose_by_tool(peer, replace(scope, block_key=TIER_2), twins[:12])


def _propose_by_tool(peer: Peer, scope: Scope, texts: list[str]) -> None:
    ids = {name: value for name, value in scope.active()[1].items() if name != "block_key"}
    for text in texts:
        given = {"content": text, "rationale": text[:70_000]}
        peer.call("identity_propose", {**ids, "arguments": {"block_key": scope.block_key, **given}})
        expect(peer.call(*scope.active()), has(given), "the tool did not propose the text that it got", "BL-TOOL")


@procedure(
    "blocks/twin-times",
    "Versions are in order however their times are spelled",
    ["BL-HISTORY", "BL-PENDING"],
    added="1.2",
    needs=["clock"],
    hint="As text, `00Z` sorts after `00.5Z`, and an offset sorts anywhere. Order by a serial number.",
)
def twin_times(trial: Trial) -> None:
    """Each proposal's `now` is later than the last: by a fraction, in another offset, or by centuries."""
    model, scope = Model(), Scope.new(trial, TIER_1)
    for now in _TIMES:
        model.propose(trial.adapter, scope, now, now=now)
    model.check(trial.adapter, scope, "for times that are close together, or far off")


@procedure(
    "blocks/deep-queue",
    "No proposal is lost among a thousand",
    ["BL-PENDING", "BL-HISTORY", "BL-ACTIVE"],
    added="1.2",
    thorough=True,
    hint="Look for a limit, a window or an expiry. A page that goes on from a time skips the versions of that time.",
)
def deep_queue(trial: Trial) -> None:
    """An old active version gets up to 10,300 proposals, many at one time. The oldest are then decided."""
    peer, model, scope = trial.adapter, Model(), Scope.new(trial, TIER_1)
    model.seed(peer, scope, "base", **_dated(trial, 0))
    made = [model.propose(peer, scope, f"v{number}", **_dated(trial, number)) for number in rounds(trial, 1_030)]
    model.check(peer, scope, f"under {len(made):,} proposals")
    model.propose(peer, scope, "base")
    model.seed(peer, scope, "again")
    model.reject(peer, scope, made[-1])
    model.consent(peer, scope, made[0])
    model.check(peer, scope, f"once the first of {len(made):,} proposals has had consent")


@procedure(
    "blocks/deep-history",
    "No version is pruned from a long history",
    ["BL-HISTORY", "BL-ROLLBACK"],
    added="1.2",
    thorough=True,
    hint="Never prune, by number, age or size, and look a version up by its id, not among the latest.",
)
def deep_history(trial: Trial) -> None:
    """One block is changed 2,600 times, beside other scopes. It is then rolled back to its start."""
    peer, model, scope = trial.adapter, Model(), Scope.new(trial, TIER_2)
    beside = replace(scope, block_key=TIER_1)
    model.reject(peer, beside, model.propose(peer, beside, "refused", **_dated(trial, 0)))
    first = model.seed(peer, scope, "base", **_dated(trial, 0))
    others = []
    for number in rounds(trial, 260):
        model.propose(peer, scope, f"{number % 50} {DENSE * 9}", **_dated(trial, number))
        if number % 4 == 0:
            others.append(replace(beside, customer_id=f"{CUSTOMER[:-8]}1{number:07}"))
            model.propose(peer, others[-1], "a")
    model.rollback(peer, scope, first)
    model.propose(peer, beside, "later")
    for each in (scope, beside, others[0]):
        model.check(peer, each, f"after {len(model.versions(scope)):,} changes of one block")


@procedure(
    "blocks/after-refusals",
    "A write after many refusals works, and is shared",
    ["BL-SHARED"],
    added="1.2",
    hint="End the transaction, drop its events, and give back the lock and the connection, on every early way out.",
)
def after_refusals(trial: Trial) -> None:
    """Each kind of refusal, and of write that does not apply, is met 12 or 120 times. Two processes then write."""
    (one, other), scope = trial.processes(2), Scope.new(trial, TIER_1)
    base, stale = write(one, scope.seed()), write(one, scope.propose("stale"))
    decided = write(one, scope.consent(write(one, scope.propose("a"))))
    unknown, proposal = {"version_id": AGENT}, scope.propose("b")
    refusals = {
        "a stranger's writes": _with(proposal, caller_agent_id=AGENT),
        "unknown keys": _with(proposal, block_key="none"),
        "bad texts": _with(proposal, rationale="\0"),
        "seeds of a seeded block": scope.seed(),
        "proposals of the active text": scope.propose("a"),
        "consents to unknown versions": scope.consent(unknown),
        "rollbacks to unknown versions": scope.rollback(unknown),
        "rejects of a decided version": scope.reject(decided),
        **({"late vetoes": scope.veto(base)} if "veto" in trial.capabilities else {}),
        "consents that are out of date": scope.consent(stale),
        "consents by nobody": _with(scope.consent(stale), consenter_user_id=None),
    }
    for kind, call in refusals.items():
        for _ in rounds(trial, 12, seconds=1.5):
            with suppress(Failure):  # How it is answered is judged by other cases.
                one.poll(*call)
        for writer, reader in ((other, one), (one, other)):
            result = writer.call(*scope.propose(f"after {kind}"))
            expect(result, has({"events": [has({"name": "identity_proposed"})]}), f"a write went wrong after {kind}")
            stored = [version["version_id"] for version in reader.call(*scope.pending())]
            if result["version"]["version_id"] not in stored:
                raise Failure(f"another process did not see the write that followed {kind}")


def _with(call: Call, **params: Any) -> Call:
    return call[0], call[1] | params

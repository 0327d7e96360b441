"""The runner's own judgement of a scope's history, whatever order the calls took."""

from collections.abc import Iterable, Sequence

from entitykit.cases.matching import Difference, has, one_of, render
from entitykit.cases.trial import Failure, expect
from entitykit.profiles.blocks.scope import Version

INVARIANTS = ["BL-ONE-ACTIVE", "BL-LINEAR", "BL-KEPT"]

_FIXED = ("content", "content_hash", "parent_version_id", "rationale", "proposer_agent_id")
_MAY_BECOME = {"proposed": ("active", "superseded", "rejected"), "active": ("superseded",)}


def audit(history: Sequence[Version], answered: Iterable[Version], when: str) -> None:
    """`answered` are versions that calls have answered, and `when` completes a sentence."""
    _expect_one_active(history, when)
    _expect_kept(history, answered, when)
    _expect_linear(history, when)


def _once_active(history: Sequence[Version]) -> list[Version]:
    return [version for version in history if version["status"] in ("active", "superseded")]


def _expect_one_active(history: Sequence[Version], when: str) -> None:
    count = sum(version["status"] == "active" for version in history)
    if _once_active(history) and count != 1:
        problem = f"{count} active versions" if count else "no active version"
        found = [Difference("history", "exactly one active version", _sketch(history))]
        raise Failure(f"the block had {problem} {when}", found, requirement="BL-ONE-ACTIVE")


def _expect_kept(history: Sequence[Version], answered: Iterable[Version], when: str) -> None:
    stored = {version["version_id"]: version for version in history}
    for version in answered:
        if version["version_id"] not in stored:
            found = [Difference("history", f"to hold {render(version['content'])}", _sketch(history))]
            raise Failure(f"a version that had been answered was gone {when}", found, requirement="BL-KEPT")
        statuses = one_of(version["status"], *_MAY_BECOME.get(version["status"], ()))
        kept = has({field: version[field] for field in _FIXED} | {"status": statuses})
        expect(stored[version["version_id"]], kept, f"a version that had been answered was altered {when}", "BL-KEPT")


def _expect_linear(history: Sequence[Version], when: str) -> None:
    unvisited = {version["version_id"]: version for version in _once_active(history)}
    ancestor = next((version["version_id"] for version in history if version["status"] == "active"), None)
    while ancestor in unvisited:
        ancestor = unvisited.pop(ancestor)["parent_version_id"]
    if unvisited or ancestor is not None:
        found = [Difference("history", "one path from the active version to a root", _sketch(history))]
        raise Failure(f"the versions that were ever active formed no one chain {when}", found, requirement="BL-LINEAR")


def _sketch(history: Sequence[Version]) -> str:
    """As in `["b: active, on a", "a: superseded, root"]`."""
    places = {None: "root"} | {version["version_id"]: f"on {version['content']}" for version in history}
    return render(
        [
            f"{version['content']}: {version['status']}, {places.get(version['parent_version_id'], 'parent unknown')}"
            for version in history
        ]
    )

"""Generated worlds, small and changing or large, against the runner's own reading of the chapter."""

from collections import Counter
from pathlib import Path
from typing import Any

from entitykit.cases.matching import has
from entitykit.cases.model import procedure
from entitykit.cases.pacing import growing
from entitykit.cases.trial import Trial, expect, result_of
from entitykit.profiles.identity.home import ODD_FOLDER
from entitykit.profiles.track_record.model import Model
from entitykit.profiles.track_record.records import Document
from entitykit.profiles.track_record.world import ASPECTS, SESSIONS, TIMES, World

_ANSWERS = ("track_record", "acquaintances", "reputation")


def _check(
    trial: Trial,
    world: World,
    subject: Path | str,
    when: str,
    answers: tuple[str, ...] = _ANSWERS,
    since: str | None = None,
    **more: Any,
) -> None:
    """`subject` is a home or a session id. The calls are too large to show in a failure's report."""
    session = subject if isinstance(subject, str) else None
    model = Model(world, session, since)
    for answer in answers:
        method = f"{'session' if session else 'entity'}_{answer}"
        params: Document = {"session_id" if session else "home": str(subject), "runs": world.runs, **more}
        if answer != "acquaintances":
            params |= {"ledger": world.ledger, "since": since} | ({} if session else {"book_head": None})
        result = result_of(trial.adapter.poll(method, params), method)
        expect(result, getattr(model, answer)(), f"`{method}` was wrong {when}")


def _check_verdicts(trial: Trial, world: World, home: Path, when: str) -> None:
    if "verdicts" in trial.capabilities:
        verdicts = trial.adapter.call("read_work_order_verdicts", {"home": str(home)})
        if verdicts != world.verdicts:
            expect(verdicts, world.verdicts, f"`read_work_order_verdicts` was wrong {when}")


@procedure("track-record/changing-world", "Each answer is of the records as they are now", ["TR-PURE"], added="1.2")
def changing_world(trial: Trial) -> None:
    """One thing changes between calls, while ids, counts, file sizes and modification times stay."""
    seeds: Counter[str] = Counter()
    changed: dict[Path, int] = {}
    home = trial.home.path / ODD_FOLDER / "vega"
    store: Document = {"store": "kept"} if "live-stores" in trial.capabilities else {}
    for turn, aspect in enumerate(["nothing", *ASPECTS * (10 if trial.thorough else 1)]):
        seeds[aspect] += 1
        world, when = World(15, 12, seeds), f"for ids that it was asked about before, with other {aspect}"
        world.save(home, changed)
        _check(trial, world, home, when, **store)
        _check(trial, world, SESSIONS[0], when, **store)
        _check(trial, world, home, when, _ANSWERS[:1], TIMES[turn % len(TIMES)], **store)
        _check_verdicts(trial, world, home, when)
    for head in "a", "b":
        params: Document = {"home": str(home), "runs": [], "ledger": [], "since": None, "book_head": head}
        expect(
            trial.adapter.call("entity_track_record", params),
            has({"fingerprint": has({"book_head": head})}),
            "the fingerprint is an earlier call's",
        )


@procedure("track-record/twins", "Ids, names and times that look alike stay apart", ["TR-EXACT"], added="1.2")
def twins(trial: Trial) -> None:
    """Runs, automations, sessions, workflows, tasks and people have ids that differ in normal form, case or spacing."""
    for seed in range(10 if trial.thorough else 1):
        world, when = World(130, 390, Counter(ASPECTS * seed)), "for ids and times that look alike"
        world.save(trial.home.path, {})
        _check(trial, world, trial.home.path, when)
        _check_verdicts(trial, world, trial.home.path, when)
        for session, since in zip(SESSIONS, (None, TIMES[4], TIMES[7], TIMES[10]), strict=True):
            _check(trial, world, session, when, _ANSWERS[:2], since)
        if "sqlite" in trial.capabilities and trial.thorough:
            _check(trial, world, trial.home.path, f"{when}, in SQLite stores", store="sqlite")


@procedure("track-record/large-store", "Every run of a large and varied store counts", ["TR-EVERY-RUN"], added="1.2")
def large_store(trial: Trial) -> None:
    """Times tie, kinds and people are many, and what belongs together is far apart."""
    for size in growing(trial, 1_200, 22_000, power=2):
        world = World(size, 0)
        world.save(trial.home.path, {})
        _check(trial, world, trial.home.path, f"for {size:,} runs", _ANSWERS[: 2 + trial.thorough])
        _check(trial, world, SESSIONS[0], f"for one session among {size:,} runs", _ANSWERS[: 1 + trial.thorough])


@procedure("track-record/large-files", "Every line of a large inbox and archive counts", ["TR-EVERY-LINE"], added="1.2")
def large_files(trial: Trial) -> None:
    """A task's events are far apart, and each chunk's edge falls inside a character or a CRLF."""
    for size in growing(trial, 10_500, 105_000):
        world, when = World(5, size), f"for {size:,} events and {size // 2:,} verdicts"
        world.save(trial.home.path, {}, block=2048 if size < 20_000 else 512)
        _check(trial, world, trial.home.path, when, _ANSWERS[: 2 if trial.thorough or size < 2000 else 1])
        _check_verdicts(trial, world, trial.home.path, when)

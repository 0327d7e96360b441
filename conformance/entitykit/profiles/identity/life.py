"""A generated home, and the runner's own reading of the spec on what it answers."""

import re
import shutil
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from random import Random
from typing import Any

from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES
from entitykit.cases.matching import between, has
from entitykit.cases.trial import Peer, expect
from entitykit.cases.variations import DENSE, aligned, rewrite, spelled
from entitykit.profiles.identity.home import BIOGRAPHY, RECORD, record_at

Json = dict[str, Any]

SHORT_TEXTS = [text for text in (*LOOKALIKES, *CASE_LOOKALIKES) if text.isprintable() and len(text) <= 32]
TWINS: list[tuple[str, Any, Any]] = [
    *(
        (f"voice.{key}", *pair)
        for pair in (
            ("caf\xe9", "cafe\u0301"),
            ("\ufb01n", "fin"),
            ("az", "AZ"),
            ("stra\xdfe", "strasse"),
            ("a z", "a  z"),
            ("<a&z>", "&lt;a&amp;z&gt;"),
            ("1", "1.0"),
            ("a/z", "z"),
            ("az", "az:latest"),
            ("\u2764", "\u2764\ufe0f"),
            ("x" * 31 + "\U0001f600", "x" * 31 + "\U0001f601"),
        )
        for key in ("voice", "provider", "model", "quality_preset")
    ),
    *((f"voice.{key}", "\xe9" * 127 + "a", "\xe9" * 127 + "b") for key in ("voice", "provider", "model")),
    *(("voice.speed", a, b) for a, b in ((1, 1.0000000000000002), (0.3, 0.1 + 0.2), (1e-7, 2e-7), (1.25, 1.254))),
    ("avatar.style", "a" * 63 + "b", "a" * 64),
    ("avatar.style", "watch-halo", "watchhalo"),
    ("avatar.color", "#000000", "#000001"),
    ("avatar.color", "#0e1234", "#0e4321"),
]
"""A field of a record, and two values of it that differ, though careless code takes them for one."""

_MONTHS = "January February March April May June July August September October November December"
_DAYS = ("2026-11-04", "2026-12-31", "2027-01-01", "2028-02-29", "1969-12-31", "1000-01-02", "2263-04-12", "9999-12-30")
_CLOCKS = ("00:00:00", "09:00:00.5", "23:59:59.999999", "12:00:00.000001999", "23:59:59.9999999", "00:30:00.123")
_ZONES = [timezone(timedelta(minutes=minutes)) for minutes in (0, 840, -720, 345, -210, -30)]
_GAPS = [timedelta(0), timedelta(microseconds=1), -timedelta(microseconds=1), timedelta(hours=9), -timedelta(hours=9)]
_STATES: list[tuple[str, Json]] = [
    ("wakes", {"state": "awake", "written_by": "self"}),
    ("self_elected", {"state": "asleep", "written_by": "self", "mode": "visiting"}),
    ("visit_yields", {"state": "\u3000Asleep\x85", "written_by": "visit-door"}),
    ("operator", {"state": "asleep", "written_by": "Self", "Mode": "visiting", "note": "identity_changed"}),
    ("other", {"state": "\ufeffasleep", "State": "awake", "Marker": "identity_changed", "rev": 2**40}),
]
_BLOCK = 2048


def with_value(record: Json, field: str, value: Any) -> Json:
    part, key = field.split(".")
    return {**record, part: {**record[part], key: value}}


class Life:
    """Change `record` and `rows`, and `save`. Files keep their inode and modification time, and mostly their size."""

    def __init__(self, home: Path, seed: int = 0) -> None:
        self.home = home
        self.random = Random(seed)
        self.record: Json | None = None
        self.rows: list[Json] = []
        self._changed: dict[Path, int] = {}

    def any_record(self, rev: int) -> Json:
        choice = self.random.choice
        field, *values = choice(TWINS)
        record = with_value(record_at(rev), "voice.voice", choice(SHORT_TEXTS))
        set_at = f"{choice(_DAYS)}T{choice(_CLOCKS)}{choice(('Z', '+00:00'))}"
        set_by = choice(("operator", "default", f"user:{choice(SHORT_TEXTS).replace(' ', '').replace(':', '')}"))
        return with_value(record, field, choice(values)) | {"set_at": set_at, "set_by": set_by}

    def next_rev(self) -> int:
        return 1 + max(int(each["rev"]) for each in (self.record or {"rev": 0}, *self._identity_rows()))

    def add(self, record: Json, *, lands: bool = True, cause: str = DENSE) -> None:
        row = {"cause": cause, "marker": "identity_changed", "rev": record["rev"], "from": self.record, "to": record}
        self.rows.append(row | {"written_by": record["set_by"], "at": record["set_at"], "provenance": "runner"})
        if lands:
            self.record = record

    def add_state(self) -> None:
        self.rows.append(self.random.choice(_STATES)[1])

    def live(self, revs: Iterable[int]) -> None:
        for rev in revs:
            self.add(self.any_record(rev))
            self.add_state()

    def change(self, turn: int) -> str:
        """Change the home in the way whose turn it is, and say how."""
        revs = [row["rev"] for row in self.rows if "marker" in row]
        match turn % 10:
            case 0 | 6:
                self.live([self.next_rev(), self.next_rev() + 1])
                how = "two more writes"
            case 1 | 7:
                self.record, self.rows = None, []
                self.live(revs)
                how = "its files were overwritten with other records of the same revs"
            case 2:
                self.add(self.any_record(self.next_rev()), lands=False)
                how = "a write whose file did not land"
            case 3:
                self.record = self.rows[-1]["to"]
                how = "the file of its last row landed"
            case 4:
                self.rows = self.rows[: len(self.rows) // 2]
                self.record = next(row["to"] for row in reversed(self.rows) if "marker" in row)
                how = "an older backup was put back"
            case 5:
                self.record = None
                how = f"its {RECORD} was deleted"
            case 8:
                self.rows = []
                how = "its biography was deleted"
            case _:
                shutil.rmtree(self.home)
                self.record, self.rows = None, []
                how = "it was removed and made again"
        return how

    def save(self, block: int = _BLOCK, tail: bytes = b"") -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        lines = (spelled(row, number) for number, row in enumerate(self.rows))
        biography = self.rows and aligned(lines, block) + tail
        for name, content in (RECORD, self.record and spelled(self.record, 0).ljust(_BLOCK)), (BIOGRAPHY, biography):
            if isinstance(content, bytes):
                rewrite(self.home / name, content, self._changed)
            else:
                (self.home / name).unlink(missing_ok=True)

    def check(self, peer: Peer, when: str, revs: Iterable[int] = (), *, sleep: bool = False) -> None:
        """Ask for the record, these revs and the cue, and compare each answer with the spec's."""
        asked: list[tuple[str, Json, Any]] = [("read_identity", {}, {"result": self.record})]
        asked += [("identity_at_rev", {"rev": rev}, self._at_rev(rev)) for rev in revs]
        asked += self._cues()
        asked += [("life_sleep_stats", {}, {"result": self._sleep_stats()})] if sleep else []
        for method, params, wanted in asked:
            expect(peer.ask(method, {"home": str(self.home), **params}), wanted, f"`{method}` was wrong {when}")

    def _identity_rows(self) -> list[Json]:
        return [row for row in self.rows if "marker" in row]

    def _last_row(self, rev: int) -> Json | None:
        return next((row for row in reversed(self._identity_rows()) if row["rev"] == rev), None)

    def _at_rev(self, rev: int) -> Json:
        if self.record and self.record["rev"] == rev:
            return {"result": self.record}
        row = self._last_row(rev)
        if row and any(each["from"] and each["from"]["rev"] == rev for each in self._identity_rows()):
            return {"result": row["to"]}
        return {"error": has({"code": "unknown_rev"})}

    def _cues(self) -> list[tuple[str, Json, Any]]:
        """With no `since`, and with one at or next to the change."""
        row = self.record and self._last_row(self.record["rev"])
        if not row or not self.record:
            return [("identity_change_cue", {"since": None, "now": record_at(1)["set_at"]}, {"result": None})]
        clock, _, fraction = re.sub(r"Z|\+.*", "", row["at"]).partition(".")
        at = datetime.fromisoformat(f"{clock}.{fraction[:6]:0<6}+00:00")
        cues = []
        for since in None, at + self.random.choice(_GAPS[:3]):
            now = self.random.choice([at, at, at.replace(year=2028)]) + self.random.choice(_GAPS)
            params = {
                "since": since and since.isoformat(),
                "now": now.astimezone(self.random.choice(_ZONES)).isoformat(),
            }
            told = None if since and at <= since else _sentence(row["from"], self.record, _when(at, now))
            cues.append(("identity_change_cue", params, {"result": told}))
        return cues

    def _sleep_stats(self) -> Json:
        kinds = {id(row): kind for kind, row in _STATES}
        counts = Counter(kinds[id(row)] for row in self.rows if "marker" not in row)
        sleeps = {kind: counts[kind] for kind in ("self_elected", "operator", "visit_yields")}
        slept, transitions = sum(sleeps.values()), counts.total()
        share = between(slept / (transitions or 1) - 1e-12, slept / (transitions or 1) + 1e-12)
        return {**sleeps, "sleeps": slept, "wakes": counts["wakes"], "transitions": transitions, "sleep_share": share}


def _when(at: datetime, now: datetime) -> str:
    if at.date() == now.date():
        return "today"
    return f"on {at.day} {_MONTHS.split()[at.month - 1]}" + f" {at.year}" * (at.year != now.year)


def _sentence(before: Json | None, after: Json, when: str) -> str:
    """For records that have a voice, and the same sources."""
    if before is None:
        return f"You were given your look and voice {when}."
    author = after["set_by"]
    when += {"default": "", "operator": " (by the operator)"}.get(author, f" (by {author.partition(':')[2]})")
    look, voice = f"{after['avatar']['style']} in {after['avatar']['color']}", after["voice"]["voice"]
    return {
        (True, True): f"Your look and voice changed {when}: now {look}, voice {voice}.",
        (True, False): f"Your look changed {when}: now {look}.",
        (False, True): f"Your voice changed {when}: now {voice}.",
        (False, False): f"Your identity was recorded again {when}; your look and voice are unchanged.",
    }[before["avatar"] != after["avatar"], before["voice"] != after["voice"]]

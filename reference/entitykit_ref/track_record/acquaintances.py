"""The entities and the humans that a subject has met, by id alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from entitykit_ref.identity import IdentityRef
from entitykit_ref.times import utc_now
from entitykit_ref.track_record.errors import OnFault, TrackRecordError, refuse
from entitykit_ref.track_record.inbox import TASK_INBOX_KIND, Event
from entitykit_ref.track_record.moments import Moment, latest
from entitykit_ref.track_record.runs import Run
from entitykit_ref.track_record.subject import Subject
from entitykit_ref.track_record.values import trimmed

NOT_COUNTED_OTHER_NAMESPACE = "participant of another kind (not an entity or a human)"
NOT_COUNTED_NO_NAMESPACE = "participant without a namespace"
NOT_COUNTED_NO_ACTOR = "person-started run without an actor"

_ENTITY, _HUMAN = "entity", "person"

Mention = tuple[str, str]
"""`_ENTITY`, `_HUMAN` or the reason why it is not counted, and the id."""
Interaction = tuple[Moment, Moment, str]
"""Its start, its last time and its task kind."""


@dataclass(frozen=True)
class Acquaintance:
    id: str
    first_seen: str
    last_seen: str
    interactions: int
    kinds: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Acquaintances:
    subject: str
    identity_ref: IdentityRef | None
    computed_at: str
    as_of: str | None
    entities: tuple[Acquaintance, ...]
    humans: tuple[Acquaintance, ...]
    not_counted: dict[str, int]

    def to_dict(self) -> dict[str, Any]:
        return {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()}


def acquaintances(
    subject: Subject, runs: Sequence[Run], events: Iterable[Event] = (), on_fault: OnFault = refuse
) -> Acquaintances:
    added = [event for event in events if event.event == "added"]
    meetings = _Meetings(subject.own_ids)
    sources: list[Run | Event] = [*runs, *added]
    for source in sources:
        try:
            meetings.note(source)
        except TrackRecordError as error:
            on_fault(error)
    return Acquaintances(
        subject=subject.name,
        identity_ref=subject.ref(runs),
        computed_at=utc_now().isoformat(),
        as_of=latest([*(run.updated for run in runs), *(event.at for event in added)]),
        entities=meetings.first_met_first(_ENTITY),
        humans=meetings.first_met_first(_HUMAN),
        not_counted=dict(sorted(meetings.not_counted.items())),
    )


class _Meetings:
    def __init__(self, own_ids: frozenset[str]) -> None:
        self.not_counted: Counter[str] = Counter()
        self._met: dict[Mention, list[Interaction]] = defaultdict(list)
        self._own_ids = own_ids

    def note(self, source: Run | Event) -> None:
        known = set()
        for mention in self._named([source.by]) if isinstance(source, Event) else self._mentions(source):
            if mention[0] in (_ENTITY, _HUMAN):
                known.add(mention)
            else:
                self.not_counted[mention[0]] += 1
        if known:
            interaction = _interaction(source)
            for mention in known:
                self._met[mention].append(interaction)

    def first_met_first(self, wanted: str) -> tuple[Acquaintance, ...]:
        ranked = []
        for (group, name), interactions in self._met.items():
            if group == wanted:
                starts, lasts, kinds = zip(*interactions, strict=True)
                first, last, counts = min(starts), max(lasts), dict(sorted(Counter(kinds).items()))
                ranked.append((first.instant, name, Acquaintance(name, first.text, last.text, len(kinds), counts)))
        return tuple(acquaintance for *_, acquaintance in sorted(ranked))

    def _mentions(self, run: Run) -> list[Mention]:
        if not (marks := run.marks):
            return []
        run.identity_ref()  # A malformed ref is damage, even where the answer has no use for it.
        if marks.participants is not None and not isinstance(marks.participants, list):
            raise run.fault("the `participants` of its stamp are not a list", "participants_not_list")
        mentions = self._named(marks.participants or [])
        if marks.origin == "person":
            actor = trimmed(marks.actor)
            mentions.append((_HUMAN if actor else NOT_COUNTED_NO_ACTOR, actor))
        return mentions

    def _named(self, items: list[object]) -> list[Mention]:
        return [(_group(name), name) for name in map(trimmed, items) if name and name not in self._own_ids]


def _group(name: str) -> str:
    namespace, _, rest = name.partition(":")
    if not namespace or not rest:
        return NOT_COUNTED_NO_NAMESPACE
    return namespace if namespace in (_ENTITY, _HUMAN) else NOT_COUNTED_OTHER_NAMESPACE


def _interaction(source: Run | Event) -> Interaction:
    if isinstance(source, Event):
        return source.time(), source.time(), TASK_INBOX_KIND
    return *source.span(), source.task_kind()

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
from entitykit_ref.track_record.runs import Marks, Run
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
    met: dict[Mention, list[Interaction]] = defaultdict(list)
    not_counted: Counter[str] = Counter()
    sources: list[Run | Event] = [*runs, *added]
    for source in sources:
        try:
            mentions = _mentions(source, subject.own_ids)
            if known := {mention for mention in mentions if mention[0] in (_ENTITY, _HUMAN)}:
                interaction = _interaction(source)
                for mention in known:
                    met[mention].append(interaction)
            for mention in mentions:
                if mention not in known:
                    not_counted[mention[0]] += 1
        except TrackRecordError as error:
            on_fault(error)
    return Acquaintances(
        subject=subject.name,
        identity_ref=subject.ref(runs),
        computed_at=utc_now().isoformat(),
        as_of=latest([*(run.updated for run in runs), *(event.at for event in added)]),
        entities=_first_met_first(met, _ENTITY),
        humans=_first_met_first(met, _HUMAN),
        not_counted=dict(sorted(not_counted.items())),
    )


def _mentions(source: Run | Event, own_ids: frozenset[str]) -> list[Mention]:
    if isinstance(source, Event):
        return _participants([source.by], own_ids)
    if not source.marks:
        return []
    source.identity_ref()  # A malformed ref is damage, even where the answer has no use for it.
    participants = [] if source.marks.participants is None else source.marks.participants
    if not isinstance(participants, list):
        raise source.fault("the `participants` of its stamp are not a list", "participants_not_list")
    return _participants(participants, own_ids) + _actor(source.marks)


def _participants(items: list[object], own_ids: frozenset[str]) -> list[Mention]:
    return [(_group(name), name) for name in map(trimmed, items) if name and name not in own_ids]


def _group(name: str) -> str:
    namespace, _, rest = name.partition(":")
    if not namespace or not rest:
        return NOT_COUNTED_NO_NAMESPACE
    return namespace if namespace in (_ENTITY, _HUMAN) else NOT_COUNTED_OTHER_NAMESPACE


def _actor(marks: Marks) -> list[Mention]:
    if marks.origin != "person":
        return []
    actor = trimmed(marks.actor)
    return [(_HUMAN if actor else NOT_COUNTED_NO_ACTOR, actor)]


def _interaction(source: Run | Event) -> Interaction:
    if isinstance(source, Event):
        return source.time(), source.time(), TASK_INBOX_KIND
    return *source.span(), source.task_kind()


def _first_met_first(met: dict[Mention, list[Interaction]], wanted: str) -> tuple[Acquaintance, ...]:
    ranked = []
    for (group, name), interactions in met.items():
        if group == wanted:
            starts, lasts, kinds = zip(*interactions, strict=True)
            first, counts = min(starts), dict(sorted(Counter(kinds).items()))
            ranked.append((first.instant, name, Acquaintance(name, first.text, max(lasts).text, len(kinds), counts)))
    return tuple(acquaintance for *_, acquaintance in sorted(ranked))

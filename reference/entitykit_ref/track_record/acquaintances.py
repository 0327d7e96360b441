"""The entities and the humans that a subject has met, by id alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from entitykit_ref.identity import IdentityRef
from entitykit_ref.times import utc_now
from entitykit_ref.track_record.files import TASK_INBOX_KIND, Event
from entitykit_ref.track_record.runs import Run
from entitykit_ref.track_record.subject import Subject
from entitykit_ref.track_record.values import Moment, latest, trimmed

NOT_COUNTED_OTHER_NAMESPACE = "participant of another kind (not an entity or a human)"
NOT_COUNTED_NO_NAMESPACE = "participant without a namespace"
NOT_COUNTED_NO_ACTOR = "person-started run without an actor"

_ENTITY, _HUMAN = "entity", "person"

Mention = tuple[str, str]
"""`_ENTITY`, `_HUMAN` or the reason why it is not counted, and the id."""
Interaction = tuple[Moment, Moment, str]
"""Its start, its last time and its task kind."""
Meeting = tuple[list[Mention], Interaction | None]
"""It is no interaction when nobody in it is counted."""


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


def meeting_in(run: Run, own_ids: frozenset[str]) -> Meeting | None:
    if not (marks := run.marks) or run.is_silent_visit():
        return None
    run.identity_ref()  # A malformed ref is damage, even where the answer has no use for it.
    if marks.participants is not None and not isinstance(marks.participants, list):
        raise run.fault("the `participants` of its stamp are not a list", "participants_not_list")
    mentions = _mentions(marks.participants or [], own_ids)
    if marks.origin == "person":
        actor = trimmed(marks.actor)
        mentions.append((_HUMAN if actor else NOT_COUNTED_NO_ACTOR, actor))
    return mentions, (*run.span(), run.task_kind()) if _any_counted(mentions) else None


def meeting_over(event: Event, own_ids: frozenset[str]) -> Meeting:
    mentions = _mentions([event.by] if event.event == "added" else [], own_ids)
    return mentions, (event.time(), event.time(), TASK_INBOX_KIND) if _any_counted(mentions) else None


def acquaintances(
    subject: Subject, meetings: Iterable[Meeting], runs: list[Run], events: Sequence[Event]
) -> Acquaintances:
    met: dict[str, dict[str, list[Interaction]]] = {_ENTITY: defaultdict(list), _HUMAN: defaultdict(list)}
    not_counted: Counter[str] = Counter()
    for mentions, interaction in meetings:
        for group, name in set(mentions):
            if interaction and group in met:
                met[group][name].append(interaction)
        for group, _ in mentions:
            if group not in met:
                not_counted[group] += 1
    return Acquaintances(
        subject=subject.name,
        identity_ref=subject.ref(runs),
        computed_at=utc_now().isoformat(),
        as_of=latest([*(run.updated for run in runs), *(event.at for event in events if event.event == "added")]),
        entities=_first_met_first(met[_ENTITY]),
        humans=_first_met_first(met[_HUMAN]),
        not_counted=dict(sorted(not_counted.items())),
    )


def _mentions(items: list[object], own_ids: frozenset[str]) -> list[Mention]:
    return [(_group(name), name) for name in map(trimmed, items) if name and name not in own_ids]


def _group(name: str) -> str:
    namespace, _, rest = name.partition(":")
    if not namespace or not rest:
        return NOT_COUNTED_NO_NAMESPACE
    return namespace if namespace in (_ENTITY, _HUMAN) else NOT_COUNTED_OTHER_NAMESPACE


def _any_counted(mentions: list[Mention]) -> bool:
    return any(group in (_ENTITY, _HUMAN) for group, _ in mentions)


def _first_met_first(met: dict[str, list[Interaction]]) -> tuple[Acquaintance, ...]:
    ranked = []
    for name, interactions in met.items():
        starts, lasts, kinds = zip(*interactions, strict=True)
        first, last, counts = min(starts), max(lasts), dict(sorted(Counter(kinds).items()))
        ranked.append((first.instant, name, Acquaintance(name, first.text, last.text, len(kinds), counts)))
    return tuple(acquaintance for *_, acquaintance in sorted(ranked))

"""Whose record it is: an entity with a home, or a session."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from entitykit_ref.identity import DigitalIdentity, IdentityFingerprint, IdentityRef, identity_fingerprint
from entitykit_ref.identity.fingerprint import manifest_text
from entitykit_ref.text import trim
from entitykit_ref.track_record.files import numbered_lines
from entitykit_ref.track_record.runs import Run
from entitykit_ref.track_record.values import TrackRecordError, parse_json, trimmed

MANIFEST_FILENAME = "manifest.json"


@dataclass(frozen=True)
class Subject:
    name: str
    session_id: str | None = None
    identity_ref: IdentityRef | None = None
    fingerprint: IdentityFingerprint | None = None
    own_ids: frozenset[str] = frozenset()
    """Every id by which a stamp or a task may name the entity itself."""

    def ref(self, runs: Iterable[Run]) -> IdentityRef | None:
        """An entity's ref comes from its home, and a session's from the newest of `runs` that carries one."""
        if not self.session_id:
            return self.identity_ref
        newest = max((run for run in runs if run.identity_ref()), key=Run.order, default=None)
        ref = newest.identity_ref() if newest else None
        if newest and ref and ref.of != self.name:
            raise newest.fault(f"its ref {ref} names another subject than {self.name}", "ref_of_another_subject")
        return ref


def session_subject(session_id: str) -> Subject:
    if not isinstance(session_id, str) or not trim(session_id):
        raise TrackRecordError("a session id is required", "session_id_required")
    return Subject(f"session:{trim(session_id)}", trim(session_id))


def entity_subject(manifest: Mapping[str, Any], identity: DigitalIdentity | None) -> Subject:
    try:
        name = f"entity:{manifest_text(manifest, 'slug')}"
        own_ids = {name, manifest_text(manifest, "entity_id")}
        ref = IdentityRef(name, identity.rev) if identity else None
    except ValueError as error:
        raise _invalid(error) from None
    own_ids.add(f"{name}@{trimmed(manifest.get('home_id'))}")
    return Subject(name, identity_ref=ref, own_ids=frozenset(own_ids))


def fingerprinted(subject: Subject, manifest: Mapping[str, Any], book_head: str | None) -> Subject:
    try:
        return replace(subject, fingerprint=identity_fingerprint(manifest, book_head=book_head))
    except ValueError as error:
        raise _invalid(error) from None


def read_manifest(home_dir: Path | str) -> dict[str, Any]:
    text = "\n".join(line for _, line in numbered_lines(home_dir, MANIFEST_FILENAME))
    if not text:
        raise _invalid("it is missing or empty")
    try:
        manifest = parse_json(text)
    except ValueError as error:
        raise _invalid(f"it is not JSON: {error}", getattr(error, "lineno", None)) from None
    if not isinstance(manifest, dict):
        raise _invalid("it is not an object")
    return manifest


def _invalid(cause: object, line: int | None = None) -> TrackRecordError:
    return TrackRecordError(str(cause), "manifest_invalid", MANIFEST_FILENAME, line)

"""The fingerprint that names one individual."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from entitykit_ref.text import is_unicode, trim


@dataclass(frozen=True)
class IdentityFingerprint:
    actor_id: str
    display_name: str
    entity_id: str
    home_id: str
    spark_hash: str
    book_head: str | None

    def to_dict(self) -> dict[str, Any]:
        return {"actor_id": self.actor_id, "kind": "entity", **vars(self)}


def identity_fingerprint(manifest: Mapping[str, Any], *, book_head: str | None) -> IdentityFingerprint:
    slug = manifest_text(manifest, "slug")
    metadata = {key: manifest_text(manifest, key) for key in ("entity_id", "home_id", "spark_hash")}
    subject = {"display_name": slug, "kind": "entity", "metadata": metadata}
    canonical = json.dumps(subject, separators=(",", ":"), ensure_ascii=False)
    actor_id = "ar_" + hashlib.sha256(canonical.encode()).hexdigest()[:24]
    return IdentityFingerprint(actor_id, slug, **metadata, book_head=book_head)


def manifest_text(manifest: Mapping[str, Any], key: str) -> str:
    value = manifest.get(key) if isinstance(manifest, Mapping) else None
    if not is_unicode(value) or not trim(value):
        raise ValueError(f"the manifest's {key} must be text that is not blank")
    return trim(value)

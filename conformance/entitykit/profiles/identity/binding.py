"""The `identity` profile over any module with upstream's function names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from entitykit.serve.careless import carelessly
from entitykit.serve.ports import claim, is_a, refusing
from entitykit.serve.server import Method, Offer, Refusal
from entitykit_ref.times import parse_time

FUNCTIONS = (
    "read_identity",
    "identity_at_rev",
    "default_identity",
    "identity_ref",
    "parse_identity_ref",
    "stamp_run_identity_ref",
    "read_run_identity_ref",
    "identity_fingerprint",
    "identity_change_cue",
)
_OPTIONAL = {"sleep-stats": "life_sleep_stats", "prelude": "compose_prelude", "visit": "visit_identity_since"}


def reference() -> Offer:
    from entitykit_ref import identity

    return offer(identity)


def offer(module: ModuleType) -> Offer:
    capabilities = [name for name, function in _OPTIONAL.items() if hasattr(module, function)] + ["careless"]
    methods = bind(Reader(module), [*FUNCTIONS, *_OPTIONAL.values()])
    return claim(module, "identity", FUNCTIONS, Offer({"identity": capabilities}, methods))


def bind(binding: object, names: list[str]) -> dict[str, Method]:
    return {name: _identity_errors()(carelessly(getattr(binding, name))) for name in names}


@contextmanager
def _identity_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_a(error, "IdentityUnreadable"):
            field = getattr(error.__cause__, "field", None)
            raise Refusal("identity_unreadable", error, **({"field": field} if field else {})) from None
        if is_a(error, "IdentityInvalid"):
            raise Refusal("identity_invalid", error, field=getattr(error, "field", None)) from None
        raise


def as_dict(value: Any) -> Any:
    return None if value is None else value.to_dict()


class Reader:
    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def read_identity(self, home: str) -> Any:
        return as_dict(self.module.read_identity(Path(home)))

    def identity_at_rev(self, home: str, rev: Any) -> Any:
        with refusing(LookupError, "unknown_rev"), refusing(OSError, "io_error"):
            return as_dict(self.module.identity_at_rev(Path(home), rev))

    def default_identity(self, entity_id: Any, gateway_default_voice: Any) -> Any:
        avatar, voice = self.module.default_identity(entity_id, gateway_default_voice)
        return {"avatar": as_dict(avatar), "voice": as_dict(voice)}

    def identity_ref(self, subject: Any, rev: Any) -> Any:
        with refusing(ValueError, "invalid_ref"):
            return str(self.module.identity_ref(subject, rev))

    def parse_identity_ref(self, text: Any) -> Any:
        with refusing(ValueError, "invalid_ref"):
            return as_dict(self.module.parse_identity_ref(text))

    def stamp_run_identity_ref(self, vars: Any, ref: dict[str, Any]) -> Any:
        stamp = self.module.identity_ref(ref["of"], ref["rev"])
        with refusing(TypeError, "invalid_vars"):
            self.module.stamp_run_identity_ref(vars, stamp)
        return vars

    def read_run_identity_ref(self, vars: Any) -> Any:
        with refusing(ValueError, "invalid_ref"):
            return as_dict(self.module.read_run_identity_ref(vars))

    def identity_fingerprint(self, manifest: Any, book_head: Any) -> Any:
        with refusing(ValueError, "invalid_manifest"):
            return as_dict(self.module.identity_fingerprint(manifest, book_head=book_head))

    def identity_change_cue(self, home: str, since: Any, now: str) -> Any:
        with refusing(OSError, "io_error"):
            return self.module.identity_change_cue(Path(home), since=since, now=parse_time(now))

    def life_sleep_stats(self, home: str) -> Any:
        with refusing(OSError, "io_error"):
            return self.module.life_sleep_stats(Path(home))

    def compose_prelude(self, home: str | None, now: str, **parts: Any) -> Any:
        return self.module.compose_prelude(home_dir=home and Path(home), now=parse_time(now), **parts)

    def visit_identity_since(self, vars: Any, identity_since: Any) -> Any:
        return self.module.visit_identity_since(vars, identity_since)

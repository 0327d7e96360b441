"""The `track-record` profile over any module with upstream's function names."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from entitykit.serve.careless import carelessly
from entitykit.serve.ports import claim, is_a
from entitykit.serve.server import Offer, Refusal

FUNCTIONS = (
    "entity_track_record",
    "session_track_record",
    "compute_reputation",
    "entity_acquaintances",
    "session_acquaintances",
)
_OPTIONAL = {"verdicts": "read_work_order_verdicts", "signals": "SIGNALS"}


def reference() -> Offer:
    from entitykit_ref import track_record

    return offer(track_record)


def offer(module: ModuleType) -> Offer:
    capabilities = ["sqlite", "broken-stores", "damaged-store", "live-stores", "careless"]
    capabilities += [name for name, export in _OPTIONAL.items() if hasattr(module, export)]
    capabilities += ["reasons"] if hasattr(getattr(module, "TrackRecordError", None), "reason") else []
    answers = Answers(module)
    names = [name for name in vars(Answers) if name[0] != "_"]
    methods = {name: _track_record_errors()(carelessly(getattr(answers, name))) for name in names}
    return claim(module, "track-record", FUNCTIONS, Offer({"track-record": capabilities}, methods))


@contextmanager
def _track_record_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if is_a(error, "IdentityUnreadable"):
            raise Refusal("identity_unreadable", error) from None
        if is_a(error, "TrackRecordError"):
            details = {"reason": getattr(error, "reason", None), "line": getattr(error, "line", None)}
            given = {key: value for key, value in details.items() if isinstance(value, str | int)}
            raise Refusal("track_record_error", error, **given) from None
        if is_a(error, "StoreError"):
            raise Refusal("store_error", error) from None
        raise


class Answers:
    """Each public method is one of the profile's."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def entity_track_record(self, **params: Any) -> Any:
        return self._of_entity(**params).to_dict()

    def session_track_record(self, **params: Any) -> Any:
        return self._of_session(**params).to_dict()

    def entity_reputation(self, **params: Any) -> Any:
        return self._module.compute_reputation(self._of_entity(**params)).to_dict()

    def session_reputation(self, **params: Any) -> Any:
        return self._module.compute_reputation(self._of_session(**params)).to_dict()

    def entity_acquaintances(self, home: str, **contents: Any) -> Any:
        with self._stores(**contents) as (run_store, _):
            return self._module.entity_acquaintances(Path(home), run_store).to_dict()

    def session_acquaintances(self, session_id: Any, **contents: Any) -> Any:
        with self._stores(**contents) as (run_store, _):
            return self._module.session_acquaintances(session_id, run_store).to_dict()

    def read_work_order_verdicts(self, home: str) -> Any:
        return self._module.read_work_order_verdicts(Path(home))

    def outcome_signals(self) -> Any:
        return list(self._module.SIGNALS)

    def _stores(self, **contents: Any) -> AbstractContextManager[tuple[Any, Any]]:
        from entitykit.profiles.track_record.binding import stores  # A module with only an identity never needs it.

        return stores.filled_stores(self._module.__name__, **contents)

    def _of_entity(self, home: str, book_head: Any, since: Any, **contents: Any) -> Any:
        with self._stores(**contents) as stores:
            return self._module.entity_track_record(Path(home), *stores, book_head=book_head, since=since)

    def _of_session(self, session_id: Any, since: Any, **contents: Any) -> Any:
        with self._stores(**contents) as stores:
            return self._module.session_track_record(session_id, *stores, since=since)

"""Keeps a client's settings across restarts, by replaying its `set_` calls into each new client."""

import logging
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from entitykit_ref.residency.relay import Answer, Relay
from entitykit_ref.residency.threads import Mutex

Params = dict[str, Any]

_log = logging.getLogger(__name__)


class Host:
    def __init__(self, build: Callable[[], Relay]) -> None:
        self._build = build
        self._client: Relay | None = None
        self._guard = Mutex()
        self._record: dict[str, list[Params]] = {}
        """For each setter, its last accepted call, then any that came while no client could check them."""

    def call(self, method: str, **params: Any) -> Any:
        """Call a method of the client, started if need be. With no client, a setter is only recorded: None."""
        if not method.startswith("set_"):
            return getattr(self._client or self.start(), method)(**params)
        params = deepcopy(params)
        with self._guard.lock:
            if self._client:
                return self._set(self._client, method, params)
            self._record.setdefault(method, []).append(params)
            return None

    def start(self) -> Relay:
        """The client. A new one serves nobody until the settings are replayed."""
        with self._guard.lock:
            if not self._client:
                client = self._build()
                for method in list(self._record):
                    self._replay(client, method)
                self._client = client
            return self._client

    def stop(self) -> None:
        with self._guard.lock:
            client, self._client = self._client, None
            if client:
                client.close()

    def _set(self, client: Relay, method: str, params: Params) -> Answer:
        answer: Answer = getattr(client, method)(**params)
        if "error" not in answer:  # A list of locks that partly failed has none, and is tried again next time.
            self._record[method] = [params]
        return answer

    def _replay(self, client: Relay, method: str) -> None:
        """Apply the newest recorded call that the client accepts, and forget the others."""
        for params in reversed(self._record[method]):
            try:
                answer = self._set(client, method, params)
            except Exception:
                _log.exception("a recorded setting is dropped")
                continue
            if not answer["ok"]:
                _log.error(f"a recorded setting did not come back: {answer}")
            if "error" not in answer:
                return
        del self._record[method]

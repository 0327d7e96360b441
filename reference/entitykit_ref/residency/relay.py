"""One client of the engine: upstream's operations and answers, and the locks of one owner."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from entitykit_ref.residency.engine import IdleEngine, LoadFailed, Locked, Owner, UnloadFailed
from entitykit_ref.residency.pairs import TASK, Pair, pair_of, parse_locks, select
from entitykit_ref.residency.threads import Mutex

Answer = dict[str, Any]


class Relay:
    def __init__(self, engine: IdleEngine, label: str = "a runtime in this process") -> None:
        """`label` stands for this client in `locked_by`."""
        self._engine = engine
        self._owner = Owner(label)
        self._setting_locks = Mutex()

    def close(self) -> None:
        """Give up this client's locks."""
        self.set_model_residency_locks([])

    def generate(self, *, provider: str, model: str, prompt: str) -> str:
        """One call. It loads the model if need be, or raises `LoadFailed`."""
        if not (pair := pair_of(provider, model)):
            raise LoadFailed("a call requires provider and model")
        with self._engine.use(pair) as loaded:
            return loaded.generate(prompt)

    def set_model_idle_unload(self, seconds: object) -> Answer:
        try:
            self._engine.set_idle_unload(seconds)
        except ValueError as error:
            return _refusal("set_model_idle_unload", str(error)) | {"idle_unload_s": self._engine.idle_unload_s}
        return {"ok": True, "operation": "set_model_idle_unload", "idle_unload_s": self._engine.idle_unload_s}

    def set_model_residency_locks(self, locks: object) -> Answer:
        """Make this client's locks exactly these. A malformed list raises `InvalidLocks`."""
        wanted = parse_locks(locks)
        with self._setting_locks.lock:
            held = self._engine.locks(self._owner)
            results = [self._let_go(pair) for pair in sorted(held - wanted)]
            results += [self._keep(pair, was_locked=pair in held) for pair in sorted(wanted)]
            in_force = [pair._asdict() for pair in sorted(self._engine.locks(self._owner))]
        return {"ok": all(result["ok"] for result in results), "locks": in_force, "results": results}

    def load_model_residency(
        self, *, provider: str = "", model: str = "", options: Mapping[str, Any] | None = None, **keywords: Any
    ) -> Answer:
        """An option may come as a keyword, or in `options`, which wins."""
        if not (pair := pair_of(provider, model)):
            return _refusal("load", "model_residency load requires provider and model")
        options = {name: value for name, value in (*keywords.items(), *(options or {}).items()) if value is not None}
        try:
            loaded_new = self._engine.load(pair, options)
        except LoadFailed as error:
            return _refusal("load", str(error)) | {"loaded_new": False}
        answer = {"ok": True, "operation": "load", "loaded_new": loaded_new, "runtime": self._row(pair)}
        return answer | self._unapplied_ttl(pair, options, loaded_new)

    def unload_model_residency(self, *, force: bool = False, **selector: str | None) -> Answer:
        if not (pair := select(**selector)):
            return _no_model("unload")
        try:
            unloaded = self._engine.unload(pair, self._owner, force)
        except Locked as locked:
            return {"ok": False, "unloaded": False, **self._kept_by(locked.owners, pair)}
        except UnloadFailed as error:
            return _refusal("unload", str(error)) | {"unloaded": False}
        return {"ok": True, "operation": "unload", "unloaded": unloaded}

    def lock_model_residency(self, **selector: str | None) -> Answer:
        if not (pair := select(**selector)):
            return _no_model("lock")
        if not self._engine.lock(pair, self._owner):
            return _refusal("lock", "model_not_resident")
        return {"ok": True, "operation": "lock", "locked": True, **_names(pair)}

    def unlock_model_residency(self, **selector: str | None) -> Answer:
        if not (pair := select(**selector)):
            return _no_model("unlock")
        self._engine.unlock(pair, self._owner)
        return {"ok": True, "operation": "unlock", "locked": False, **_names(pair)}

    def list_model_residency(self, *, provider: str | None = None, model: str | None = None) -> Answer:
        pairs = self._engine.pairs()
        if provider or model:
            pairs = [pair for pair in pairs if pair == pair_of(provider or pair.provider, model or pair.model)]
        rows = [self._row(pair) for pair in sorted(pairs, key=attrgetter("runtime_id"))]
        return {"ok": True, "operation": "list_loaded", "models": rows}

    def _row(self, pair: Pair) -> Answer:
        return {"task": TASK, **_names(pair), **self._engine.status(pair, self._owner)}

    def _unapplied_ttl(self, pair: Pair, options: Mapping[str, Any], loaded_new: bool) -> Answer:
        names = [name for name in ("ttl_s", "keep_alive") if name in options]
        in_process, seconds = self._engine.in_process(pair), self._engine.idle_unload_s
        if not names or (loaded_new and not in_process):  # A server got them with the load.
            return {}
        warning = f"{pair.provider} has no per-load TTL: {', '.join(names)} not applied to {pair.model}; "
        if not in_process:
            warning = f"{pair.model} was already loaded, so this load did not apply {', '.join(names)}"
        elif seconds:
            warning += f"the idle unload setting applies ({seconds / 60:g} min unused, never while it is kept loaded)"
        else:
            warning += "the idle unload is off, so it stays loaded until it is unloaded"
        return {"unsupported_options": names, "warnings": [warning]}

    def _let_go(self, pair: Pair) -> Answer:
        self._engine.unlock(pair, self._owner)
        return _outcome(pair, "unlocked")

    def _keep(self, pair: Pair, was_locked: bool) -> Answer:
        try:
            if self._engine.load(pair, {}, lock_for=self._owner):
                return _outcome(pair, "loaded_and_locked")
        except LoadFailed as error:
            return _outcome(pair, "load_failed", str(error))
        return _outcome(pair, "kept" if was_locked else "locked")

    def _kept_by(self, owners: set[Owner], pair: Pair) -> Answer:
        others = sorted(owner.label for owner in owners - {self._owner})
        if not others:
            return {"error": "model_locked"}
        return {
            "error": f"{pair} is kept loaded by another client; pass force=true to unload",
            "refused": "model_locked_by_other_client",
            "status_code": 409,
            "locked_by": [{"owner": label, "model": pair.model} for label in others],
        }


def _names(pair: Pair) -> Answer:
    return {"runtime_id": pair.runtime_id, "provider": pair.provider, "model": pair.model}


def _outcome(pair: Pair, action: str, error: str | None = None) -> Answer:
    return {**pair._asdict(), "action": action, "ok": error is None, "error": error}


def _refusal(operation: str, error: str) -> Answer:
    return {"ok": False, "operation": operation, "error": error}


def _no_model(operation: str) -> Answer:
    return _refusal(operation, f"model_residency {operation} requires runtime_id or provider/model")

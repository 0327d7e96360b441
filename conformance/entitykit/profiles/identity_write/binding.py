"""The `identity-write` profile over any module with upstream's function names."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from entitykit.profiles.identity import binding as identity
from entitykit.profiles.identity.binding import as_dict
from entitykit.serve.ports import claim
from entitykit.serve.server import Offer, Refusal

FUNCTIONS = ["write_identity", "record_default_identity"]


class _HookError(Exception):
    """The caller's own. Its subclasses are also errors that a writer may catch for reasons of its own."""


_KINDS = (OSError, TimeoutError, FileNotFoundError, BlockingIOError, ValueError, KeyError, TypeError, RuntimeError)
_HOOK_ERRORS = [partial(Refusal, "check_refused"), *(type("HookError", (_HookError, kind), {}) for kind in _KINDS)]


def reference() -> Offer:
    from entitykit_ref import identity

    return offer(identity)


def offer(module: ModuleType) -> Offer:
    methods = identity.offer(module).methods | identity.bind(Writer(module), FUNCTIONS)
    return claim(module, "identity-write", FUNCTIONS, Offer({"identity-write": ["threads", "hook-errors"]}, methods))


def _hook(check: dict[str, Any] | None) -> Callable[[Any], Any] | None:
    """The caller's check hook that a request describes."""
    if check is None:
        return None

    def hook(record: Any) -> Any:
        with Path(check["log"]).open("a", encoding="utf-8") as log:
            log.write(json.dumps(as_dict(record)) + "\n")
        while "gate" in check and not Path(check["gate"]).exists():
            time.sleep(0.002)
        if check.get("refuse"):
            raise _HOOK_ERRORS[check.get("error", 0) % len(_HOOK_ERRORS)]()
        return False  # A writer must ignore what the hook returns.

    return hook


@contextmanager
def _io_errors(home: str) -> Iterator[None]:
    try:
        yield
    except _HookError:
        raise Refusal("check_refused") from None
    except OSError as error:
        homeless = isinstance(error, (FileNotFoundError, NotADirectoryError)) and not Path(home).is_dir()
        raise Refusal("no_home" if homeless else "io_error", error) from None


class Writer:
    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def write_identity(self, home: str, avatar: Any, voice: Any, check: Any = None, **texts: Any) -> Any:
        avatar = self.module.AvatarChoice(**avatar) if isinstance(avatar, dict) else avatar
        voice = self.module.VoiceChoice(**voice) if isinstance(voice, dict) else voice
        with _io_errors(home):
            record = self.module.write_identity(Path(home), avatar=avatar, voice=voice, check=_hook(check), **texts)
        return as_dict(record)

    def record_default_identity(self, home: str, check: Any = None, **arguments: Any) -> Any:
        with _io_errors(home):
            record, written = self.module.record_default_identity(Path(home), check=_hook(check), **arguments)
        return {"record": as_dict(record), "written": written}

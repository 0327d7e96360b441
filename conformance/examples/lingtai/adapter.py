"""Puts the `avatar` tool of LingTai 0.19.3 behind the protocol. It never starts LingTai's real child."""

import os
import shlex
import sys
import tempfile
import threading
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

from entitykit.serve.server import Offer, serve

# LingTai's errors are prose. Each is known by a fragment; a boot's comes first, since it quotes the child.
CODES = {
    "failed to boot": "boot_failed",
    "unknown action": "unknown_action",
    "name is required": "name_required",
    "type must be": "type_invalid",
    "Invalid avatar name": "name_invalid",
    "has no init.json": "parent_missing",
    "failed to read": "parent_unreadable",
    "escapes the network root": "outside_network",
    "already exists": "already_exists",
}

# LingTai probes its runtime with `python -c ...`, and then runs `python -m lingtai run DIRECTORY`.
PYTHON = """#!/bin/sh
[ "$1" = -c ] && exec test -x {program}
exec {command} "$4"
"""

SCRATCH = Path(tempfile.gettempdir(), "entitykit-lingtai-")
"""How the path of each adapter's `HOME` begins."""

# A script cannot be run while a racing thread has it open for writing.
_WRITING = threading.Lock()


def write_runtime(folder: Path, command: Sequence[str]) -> None:
    """Make a folder that LingTai takes for a virtual environment, and whose Python runs `command`."""
    python = folder / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text(PYTHON.format(program=shlex.quote(command[0]), command=shlex.join(command)))
    python.chmod(0o755)


@cache
def runtime(command: tuple[str, ...]) -> str:
    folder = tempfile.mkdtemp(dir=Path.home())
    write_runtime(Path(folder), command)
    return folder


def avatar(parent: str, parent_name: str, command: list[str], arguments: dict, environment: dict | None = None) -> dict:
    from lingtai.tools.avatar import AvatarManager  # Not before `HOME` is set.

    for name, value in (environment or {}).items():
        os.environ.pop(name, None)
        os.environ.update({} if value is None else {name: value})
    with _WRITING:
        venv = runtime(tuple(command))
    # With no `_venv_path`, LingTai would download and install a runtime.
    agent = SimpleNamespace(_working_dir=Path(parent), agent_name=parent_name, _venv_path=venv)
    # The host renames the mission before it dispatches.
    call = {"_reasoning" if key == "reasoning" else key: value for key, value in arguments.items()}
    answer = AvatarManager(agent).handle(call)
    if "error" in answer and "status" not in answer:
        answer["code"] = next((code for text, code in CODES.items() if text in answer["error"]), "spawn_failed")
    return answer


def confine(event: str, details: tuple) -> None:
    """An audit hook: no network, and no program but a scripted runtime, which in a race may be another adapter's."""
    stranger = event == "subprocess.Popen" and not str(details[0]).startswith(str(SCRATCH))
    if stranger or event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError(f"this adapter does not allow {event} {details[:2]}")


def load(profiles: list[str]) -> Offer:
    # The registry loads the text of the child's first prompt.
    import lingtai.tools.avatar
    import lingtai.tools.registry  # noqa: F401

    return Offer({"avatar": ["environment", "threads"]}, {"avatar": avatar})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix=SCRATCH.name) as home:
        os.environ["HOME"] = home
        # The second winner of a race may read a half-written `init.json`. LingTai then misses its `venv_path` and
        # turns to this runtime, which it would install if it were not there.
        write_runtime(Path(home, ".lingtai-tui", "runtime", "venv"), ["/bin/sh", "-c", "exit 1"])
        sys.addaudithook(confine)
        serve("lingtai", version("lingtai"), load)

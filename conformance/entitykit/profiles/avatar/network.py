"""A network root with a parent and a scripted child, as the procedures and the fuzzer lay it out."""

from pathlib import Path
from typing import Any

from entitykit.cases.files import parse_lines, read
from entitykit.cases.trial import Call, Trial

# Some levels down, so that even a name which escapes the root stays in the case's directory.
ROOT = "site/agents/net"
PARENT = f"{ROOT}/castor"
KID = f"{ROOT}/kid"
LEDGER = f"{PARENT}/delegates/ledger.jsonl"
SCRIPT = "child.sh"
LAUNCHES = f"{SCRIPT}.log"
HEARTBEAT = ".agent.heartbeat"
STDERR = "logs/spawn.stderr"
HOME = "${home}"
"""The case's directory, in a generated step."""

MISSION = "Index the 2019 field notes by site."
INIT: dict[str, Any] = {"json": {"manifest": {}}}
BOOTS = f"date +%s > {HEARTBEAT}; exec sleep 5"
FAILS = "exit 1"
CLEARED: dict[str, Any] = {"site": None, LAUNCHES: None}
"""Written first, this takes away an earlier network of the same case."""

# Logs the launch and enters the child's directory, unless it is handed one outside the case's.
_ENTER = 'echo "$1" >> "$0.log"; case $1 in "${0%/*}"/*) cd "$1" || exit 98;; *) exit 99;; esac\n'


def network(child: str) -> dict[str, Any]:
    """The files to start from. `child` is shell code, which runs in the child's directory."""
    return {SCRIPT: _ENTER + child, f"{PARENT}/init.json": INIT}


def request(home: Path | str, arguments: Any, parent: str = PARENT) -> dict[str, Any]:
    command = ["/bin/sh", f"{home}/{SCRIPT}"]
    return {"parent": f"{home}/{parent}", "parent_name": "Pollux", "command": command, "arguments": arguments}


def spawning(reasoning: Any = MISSION, **options: Any) -> dict[str, Any]:
    given = {"name": "kid", "type": None, "comment": None, "dry_run": None, "confirm": None} | options
    return {"action": "spawn", "input": given, "reasoning": reasoning}


def spawn(trial: Trial, parent: str = PARENT, **options: Any) -> Call:
    return "avatar", request(trial.home.path, spawning(**options), parent)


def launch_rows(trial: Trial) -> list[Any]:
    """The ledger's lines, but for the host's decisions."""
    content = read(trial.home.path / LEDGER)
    rows = parse_lines(content) if isinstance(content, bytes) else []
    return [row for row in rows if row.get("event") != "avatar_admission_decision"]

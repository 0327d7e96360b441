"""Large and odd data, and texts that are nearly equal, wherever the tool passes them on or compares them."""

import json
from pathlib import Path
from random import Random
from typing import Any

from entitykit.cases.files import read
from entitykit.cases.lookalikes import CASE_LOOKALIKES, LOOKALIKES, SPACES
from entitykit.cases.matching import Difference, Pattern, has, render
from entitykit.cases.model import procedure
from entitykit.cases.trial import Failure, Trial, expect
from entitykit.cases.variations import DENSE
from entitykit.profiles.avatar.network import (
    BOOTS,
    KID,
    LEDGER,
    MISSION,
    PARENT,
    ROOT,
    STDERR,
    launch_rows,
    network,
    request,
    spawn,
    spawning,
)

_MIB = 2**20
_TEXTS = [text for text in (*LOOKALIKES, *CASE_LOOKALIKES) if "\0" not in text]
_EXACTLY = "Pass text on and compare it exactly: no normalising, folding, escaping, cutting or change of line ends."
_TWIN_NAMES = [
    *(("\ud55c", "\u1112\u1161\u11ab"), ("\xc5ke", "\u212bke"), ("fin", "\ufb01n"), ("kid1", "kid\uff11")),
    *(("cafe", "caf\xe9"), ("a_b", "a-b"), ("kid", "kid-2"), ("7", "07"), ("x" * 63 + "a", "x" * 63 + "b")),
]
_ODD_FILES = [
    *(".git/HEAD", "__pycache__/a.pyc", "node_modules/a/index.js", ".DS_Store", ".env", "a.tmp", "a.lock", "a.log"),
    *("a.bak", "a~", "logs/a", "history/a", "system/brief.md", "brief.md.bak", "init.json", ".agent.json", "-a"),
    *("caf\xe9", "cafe\u0301", "Readme", "README", "a b", " a", "a.", "a..b", "a\nb", "a\\b", "a*", "[a]", "x" * 255),
]


def _spawned(trial: Trial, **options: Any) -> None:
    expect(trial.adapter.call(*spawn(trial, **options)), has({"status": "ok"}), "the spawn did not succeed")


def _tree(top: Path) -> dict[str, bytes]:
    return {str(path.relative_to(top)): path.read_bytes() for path in top.rglob("*") if path.is_file()}


@procedure(
    "avatar/large-payload",
    "A large payload with odd names is copied whole",
    ["AV-DEEP"],
    added="1.2",
    thorough=True,
    waits=True,
    hint="Copy every entry of every folder, to its last byte, whatever its name, size or content.",
)
def large_payload(trial: Trial) -> None:
    """One folder has 5,100 files. Others have odd names, and one has 20 MiB."""
    trial.home.write(network(BOOTS) | {f"{PARENT}/system/{name}": "kept" for name in ("brief.md.bak", "a/brief.md")})
    trial.adapter.connection.timeout *= 6  # It may sync each file. The pool sets this again for the next case.
    noise, knowledge = Random(1).randbytes(_MIB + 1), trial.home.path / PARENT / "knowledge"
    files = {name: name.encode() + b"\r\n" for name in _ODD_FILES}
    files |= {f"many/{number}": b"%d" % (number % 500) for number in range(5_100)}
    files |= {f"sizes/{size}": noise[:size] for size in (0, 4_096, 65_535, 65_536, 65_537, _MIB, _MIB + 1)}
    files |= {"large": noise * 19 + bytes(_MIB), "text": b"\xef\xbb\xbf" + f"{DENSE}\r\n".encode() * 4_000}
    for name, content in files.items():
        (knowledge / name).parent.mkdir(parents=True, exist_ok=True)
        (knowledge / name).write_bytes(content)
    before = _tree(knowledge) | {f"{link}/a": files["logs/a"] for link in ("one", "two")}
    for link in ("one", "two"):
        (knowledge / link).symlink_to("logs")
    _spawned(trial, type="deep")
    copied = _tree(trial.home.path / KID / "knowledge")
    if wrong := sorted(name for name in before | copied if before.get(name) != copied.get(name)):
        found = [Difference("files that differ", "none", f"{len(wrong):,}: {render(wrong[:8])}")]
        raise Failure("the child's `knowledge` is not the parent's", found)
    expect(sorted(_tree(trial.home.path / KID / "system")), ["a/brief.md", "brief.md.bak"], "more is gone", "AV-BRIEF")


@procedure(
    "avatar/twin-texts",
    "Texts that look alike reach the child as they are",
    ["AV-INIT-KEPT", "AV-PROMPT", "AV-COMMENT", "AV-LEDGER"],
    added="1.2",
    hint=_EXACTLY,
)
def twin_texts(trial: Trial) -> None:
    """Over a hundred such texts, and 1 MiB of others, are in `init.json`, the mission and the comment."""
    trial.adapter.connection.timeout *= 6  # The pool sets it again for the next case.
    text = "|".join(_TEXTS) + f"{DENSE}\r\n" * (24_000 if trial.thorough else 4_000) + "end"
    keys = ["Addons", "ADMIN", "Lingtai", "Manifest", "Comment", "briefs", "brief_files", "addons ", "pad_size"]
    kept: dict[str, Any] = {key: key for key in (*_TEXTS, *keys)}
    kept |= {"long": text * 4, "list": [*range(1_100), 1e-7, 1e21, 0.1 + 0.2, "", [], {}, 0, False]}
    nested = {"admin": 1, "brief": 1, "addons": 1, "lingtai": 1, "agent_name": "a", "env_file": "init.json"}
    manifest = {"Admin": 1, "Agent_Name": "a", "nested": nested, "llm": {"model": "m"}, "Preset": {"default": "a"}}
    trial.home.write(network(BOOTS))
    (trial.home.path / PARENT / "init.json").write_text(json.dumps({"manifest": manifest, **kept, "nested": nested}))
    method, params = spawn(trial, reasoning=text, comment=text)
    elder = "Cafe\u0301 <a&z> {0} $& %s \\1"
    answer = trial.adapter.call(method, params | {"parent_name": elder})
    expect(answer, has({"status": "ok"}), "the spawn did not succeed")
    comment_file = "settings/psyche.json" if "psyche" in trial.capabilities else "init.json"
    for name, expected, requirement in (
        ("init.json", {"json": has({"manifest": has(manifest), **kept, "nested": nested})}, "AV-INIT-KEPT"),
        (comment_file, {"json": has({"comment": text})}, "AV-COMMENT"),
        (".prompt", Pattern("$contains", elder), "AV-PROMPT"),
    ):
        if found := list(trial.home.differences({f"{KID}/{name}": expected})):
            raise Failure("a text was changed on its way to the child", found, requirement=requirement)
    mission = read(trial.home.path / KID / ".prompt").decode(errors="replace")[-len(text) :]
    expect(mission, text, "`.prompt` does not end with the mission", "AV-PROMPT")
    expect(launch_rows(trial), [has({"mission": text})], "the ledger's row lacks the mission", "AV-LEDGER")


@procedure(
    "avatar/twin-names",
    "A live avatar is found by its exact name, however its row is spelled",
    ["AV-ACTIVE"],
    added="1.2",
    hint="Parse each line, whatever its length, and compare `name` exactly. JSON can spell one text in many ways.",
)
def twin_names(trial: Trial) -> None:
    """One of two names that look alike is alive. Its row is escaped, spaced out, long, or has keys in capitals too."""
    trial.home.write(network(BOOTS) | {f"{ROOT}/elder/.agent.json": {"json": {"Admin": {}}}})
    for number, (name, twin) in enumerate(pair[::turn] for pair in _TWIN_NAMES for turn in (1, -1)):
        escaped = "".join(f"\\u{ord(char):04x}" for char in name) if number % 2 else name
        mission = DENSE * (20_000 if number == 1 else 1)
        row = f'\t{{ "working_dir" : "elder", "name"\t:"{escaped}", "Name": "{twin}", "mission": "{mission}", '
        (trial.home.path / LEDGER).parent.mkdir(exist_ok=True)
        (trial.home.path / LEDGER).write_bytes(f'{row}"event": "avatar", "ts": {10 ** (number % 12)} }}\r\n'.encode())
        trial.events.append((f"(file {LEDGER})", row))
        for asked, status in ((name, "already_active"), (twin, "dry_run")):
            answer = trial.adapter.call(*spawn(trial, name=asked, dry_run=True))
            expect(answer, has({"status": status}), f"the live avatar is {render(name)}, and {render(asked)} was asked")


@procedure("avatar/each-whitespace", "Each kind of whitespace is trimmed, and no other", ["AV-TRIM"], added="1.2")
def each_whitespace(trial: Trial) -> None:
    """A dry run previews a mission with each kind at its ends and inside it, and with marks that are no whitespace."""
    trial.home.write(network(BOOTS))
    for pad in (*SPACES, *"\x01\x08\x1b\x7f\xad\u180e\u200b\u2060\ufeff"):
        reasoning = f"{pad * 2}{MISSION}{pad}e\u0301\U0001f600{pad * 2}"
        mission = reasoning.strip(SPACES)
        preview = has({"mission": mission, "mission_chars": len(mission), "comment": reasoning})
        answer = trial.adapter.call(*spawn(trial, reasoning=reasoning, comment=reasoning, dry_run=True))
        expect(answer, has({"preview": preview}), f"a mission with U+{ord(pad):04X} at its ends was previewed wrongly")


@procedure("avatar/key-case", "A key in other capitals is another key", ["AV-INPUT", "AV-ENVELOPE"], added="1.2")
def key_case(trial: Trial) -> None:
    """Each key of the call and of its input is sent a second time: in capitals, in camel case, and with a space."""
    trial.home.write(network(BOOTS))
    call = spawning(dry_run=True)
    for members, requirement in ((call, "AV-ENVELOPE"), (call["input"], "AV-INPUT")):
        for key in list(members):
            for twin in (key.upper(), key.title().replace("_", ""), f"{key} "):
                changed = members | {twin: members[key]}
                arguments = changed if members is call else call | {"input": changed}
                answer = trial.adapter.call("avatar", request(trial.home.path, arguments))
                expect(answer, has({"error_code": "INVALID_ARGUMENT"}), f"the key `{twin}` was let pass", requirement)


@procedure(
    "avatar/large-stderr",
    "The tail of a large stderr is its very end",
    ["AV-STDERR", "AV-EVIDENCE"],
    added="1.2",
    hint="Seek to 2,000 bytes before the end once the child has ended, and leave the file as it is.",
)
def large_stderr(trial: Trial) -> None:
    """A child writes just over 64 KiB, 1 MiB and 20 MiB, with dense text and CRLF at the end, and fails."""
    trial.adapter.connection.timeout *= 6  # The pool sets it again for the next case.
    tail = f"<{DENSE}&\r\n".encode() * 29 + b"x" * 56 + b"e\xcc\x81\x1b[0m"
    for size in (2**16 + 700, _MIB + 700, 20 * _MIB):
        name, logged = f"kid-{size}", tail.rjust(2_000, b"y").rjust(size, b"#")
        trial.home.write({"noise": None, ROOT: None} | network('cat "${0%/*}/noise" >&2; exit 3'))
        (trial.home.path / "noise").write_bytes(logged)
        answer = trial.adapter.call(*spawn(trial, name=name))
        told = Pattern("$contains", f"...[truncated]...\n{logged[-2_000:].decode(errors='replace')}")
        expect(answer, has({"error": told}), f"the error lacks the end of a stderr of {size:,} bytes")
        if read(trial.home.path / ROOT / name / STDERR) != logged:
            raise Failure(f"a stderr of {size:,} bytes was not kept whole", requirement="AV-EVIDENCE")

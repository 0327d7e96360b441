"""Shows an inspection in the terminal. Long lists are cut; the JSON has them whole."""

import io
import sys
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from entitykit.inspection.view import NO_MANIFEST, View, clock, place, voice
from entitykit.text import plural

ROWS = 15
_BAR = 10
_PIPE_WIDTH = 200
_STATES = {"successes": "succeeded", "failures": "failed", "cancelled": "cancelled", "in_progress": "in progress"}

Data = dict[str, Any]
Cell = str | Text


def show(view: View) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Names, bars and the swatch need not fit the terminal's encoding.
    console = Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH, markup=False, emoji=False, highlight=False)
    data = view.data
    conclusion = Text(view.conclusion, "bold red" if view.damaged else "bold green")
    console.print(Text.assemble((view.title, "bold"), ": ", conclusion))
    _identity(console, view)
    if data["history"]:
        changes = [_change(change) for change in reversed(data["history"])]
        _table(console, "History, newest first (UTC)", changes, view.change_count)
    if data["track_record"]:
        _track_record(console, view)
    else:
        _table(console, "Track record and trust", [(NO_MANIFEST,)])
    if data["acquaintances"]:
        _acquaintances(console, view)
    else:
        _table(console, "Acquaintances", [(NO_MANIFEST,)])
    if data["problems"]:
        _problems(console, view)
        console.print(Text.assemble("\n", conclusion))


def _identity(console: Console, view: View) -> None:
    data, record = view.data, view.data["identity"]
    rows: list[Sequence[Cell]] = [("Home", data["home"])]
    if data["track_record"]:
        rows.append(("Individual", data["track_record"]["fingerprint"]["actor_id"]))
    if record:
        rows += [
            ("Look", _look(record)),
            ("Voice", voice(record)),
            ("Set", f"rev {record['rev']}, {clock(record['set_at'])} UTC, by {record['set_by']}"),
        ]
    else:
        rows.append(("Look", view.no_identity))
    rows += [("Latest cue", data["cue"])] if data["cue"] else []
    _table(console, "Identity", [(Text(str(label), "dim"), value) for label, value in rows])


def _look(record: Data) -> Text:
    avatar = record["avatar"]
    return Text.assemble(("■", avatar["color"]), f" {avatar['style']} {avatar['color']}")


def _change(change: Data) -> Sequence[Cell]:
    record = change["record"]
    sound = record["voice"]["voice"] if record["voice"] else "no voice"
    what = Text.assemble(_look(record), f", {sound}, by {record['set_by']}")
    return (
        f"rev {record['rev']}",
        clock(record["set_at"]),
        what if change["landed"] else what + " (not known to have landed)",
    )


def _track_record(console: Console, view: View) -> None:
    record, reputation = view.data["track_record"], view.data["reputation"]
    tokens = record["tokens"]
    counts = ", ".join(f"{record[key]:,} {words}" for key, words in _STATES.items())
    totals = [
        ("Work", view.work),
        ("Of these", counts),
        ("Sessions", f"{record['sessions']:,}"),
        ("Tokens", f"{tokens['total']:,} ({tokens['input']:,} in, {tokens['output']:,} out)"),
    ]
    caveat = ", without what is damaged" if view.damaged else ""
    _table(console, f"Track record{caveat}", [(Text(label, "dim"), value) for label, value in totals])
    cells: list[tuple[Cell, Data]] = [(Text("overall", "bold"), reputation["overall"]), *view.kinds]
    _table(console, f"Trust ({reputation['basis']})", [(kind, _bar(cell), cell["text"]) for kind, cell in cells])


def _bar(cell: Data) -> Text:
    filled = round(cell["trust"] * _BAR) if cell["support"] else 0
    return Text.assemble(("█" * filled, "green"), ("·" * (_BAR - filled), "dim"))


def _acquaintances(console: Console, view: View) -> None:
    met = view.data["acquaintances"]
    rows = [
        (each["id"], plural(each["interactions"], "interaction"), f"last {clock(each['last_seen'])}")
        for each in view.everyone
    ]
    entities = f"{len(met['entities']):,} {'entity' if len(met['entities']) == 1 else 'entities'}"
    _table(console, f"Acquaintances: {plural(met['humans'], 'human')}, {entities}", rows)
    for reason, count in met["not_counted"].items():
        console.print(f"  not counted: {count:,} x {reason}", style="dim", soft_wrap=True)


def _problems(console: Console, view: View) -> None:
    console.print("\nProblems", style="bold")
    for problem in view.data["problems"][:ROWS]:
        severity = (problem["severity"], "red" if problem["severity"] == "violation" else "yellow")
        console.print(Text.assemble(f"  {place(problem)}: ", severity, f": {problem['cause']}"), soft_wrap=True)
    _more(console, view.problem_count)


def _table(console: Console, heading: str, rows: Sequence[Sequence[Cell]], total: int = 0) -> None:
    console.print(f"\n{heading}", style="bold")
    if rows:
        table = Table.grid(padding=(0, 2))
        for _ in rows[0]:
            table.add_column(overflow="fold")
        for row in rows[:ROWS]:
            table.add_row(*row)
        console.print(Padding(table, (0, 0, 0, 2), expand=False))
    _more(console, total or len(rows))


def _more(console: Console, count: int) -> None:
    if count > ROWS:
        console.print(f"  and {count - ROWS:,} more; --json FILE has them all", style="dim")

import sys
from pathlib import Path

import click

from entitykit.cli import options
from entitykit.cli.parsing import Command, OutputFile
from entitykit.files import kinds, writing
from entitykit.files.writing import Output


@click.command("diff", cls=Command)
@click.argument("old", metavar="OLD.json", type=options.PATH)
@click.argument("new", metavar="NEW.json", type=options.PATH)
@click.option("--markdown", "summary", type=OutputFile(kinds.COMPARISON), help="Write it for a pull request.")
def command(old: Path, new: Path, summary: Output | None) -> None:
    """Show what changed between the JSON reports of two releases.

    \b
    Exit 0: no regression.
    Exit 1: a case newly fails, or a profile, a capability or a verdict is lost.
    Exit 2: the reports cannot be compared.
    """
    from entitykit.reports import json_report, markdown, terminal
    from entitykit.reports.comparison import compare

    writing.prepare([summary], inputs=[old, new])
    comparison = compare(json_report.read(old), json_report.read(new))
    if summary:
        writing.write({summary: markdown.render_comparison(comparison)})
    terminal.show_comparison(comparison, terminal.make_console())
    sys.exit(comparison.exit_code)

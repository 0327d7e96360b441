import gc
import sys
from pathlib import Path

import click

from entitykit.cli import options
from entitykit.cli.parsing import Command, OutputFile
from entitykit.files import kinds
from entitykit.files.writing import Output


@click.command("inspect", cls=Command)
@click.argument("home", metavar="HOME", type=options.PATH)
@click.option("--json", "json_file", type=OutputFile(kinds.INSPECTION), help="Write everything found as JSON.")
@click.option("--html", "html_file", type=OutputFile(kinds.INSPECTION_PAGE), help="Write one self-contained page.")
def command(home: Path, json_file: Output | None, html_file: Output | None) -> None:
    """Validate an entity's home and show what it holds. The home is only read.

    \b
    Exit 0: no violation.
    Exit 1: a file breaks the spec.
    Exit 2: HOME is no entity home or cannot be read now, or an output cannot be written.
    """
    gc.disable()  # Runs form no cycles, and looking for some among them would take a third of the time.
    from entitykit.inspection import outputs
    from entitykit.inspection.home import inspect_home, require_home

    outputs.prepare(home, [json_file, html_file])
    require_home(home)
    inspection = inspect_home(home)
    outputs.publish(inspection, json_file, html_file)
    sys.exit(1 if inspection.violations else 0)

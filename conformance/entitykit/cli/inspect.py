import gc
import sys
from pathlib import Path

import click

from entitykit.cli import options


@click.command("inspect")
@click.argument("home", metavar="HOME", type=options.PATH)
@click.option("--json", "json_file", metavar="FILE", type=options.OUTPUT, help="Write everything found as JSON.")
@click.option("--html", "html_file", metavar="FILE", type=options.OUTPUT, help="Write one self-contained page.")
def command(home: Path, json_file: Path | None, html_file: Path | None) -> None:
    """Validate an entity's home and show what it holds. The home is only read.

    \b
    Exit 0: no violation.
    Exit 1: a file breaks the spec.
    Exit 2: HOME is no entity home, or an output cannot be written.
    """
    gc.disable()  # Runs form no cycles, and looking for some among them would take a third of the time.
    from entitykit.inspection import outputs
    from entitykit.inspection.home import inspect_home, require_home

    require_home(home)
    outputs.prepare(home, [json_file, html_file])
    inspection = inspect_home(home)
    outputs.publish(inspection, json_file, html_file)
    sys.exit(1 if inspection.violations else 0)

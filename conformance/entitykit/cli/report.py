import sys
from pathlib import Path

import click

from entitykit.cli import options
from entitykit.cli.parsing import Command
from entitykit.files.writing import Output, prepare


@click.command("report", cls=Command)
@click.argument("paths", metavar="REPORT.json...", nargs=-1, required=True, type=options.PATH)
@options.outputs
def command(paths: tuple[Path, ...], **files: Output | None) -> None:
    """Show a JSON report, convert it, or merge the reports of all its shards.

    The exit code is that of the whole run, or 2 when a shard is missing.
    """
    from entitykit.reports import json_report, merging, outputs

    prepare(files.values(), inputs=paths)
    report = merging.merge([(path, json_report.read(path)) for path in paths])
    outputs.publish(report, files)
    sys.exit(report.exit_code)

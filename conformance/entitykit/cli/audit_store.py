import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from entitykit.cli import options
from entitykit.cli.parsing import Command, OutputFile
from entitykit.cli.progress import progress_bar
from entitykit.errors import CannotRun
from entitykit.files import kinds, writing
from entitykit.files.writing import Output


@click.command("audit-store", cls=Command)
@click.argument("factory", metavar="MODULE:FACTORY")
@click.argument("directory", type=options.PATH, required=False)
@click.option("--backfill", type=OutputFile(kinds.BACKFILL), help="Write the right row of each run that lacks it.")
@click.option("--thorough", is_flag=True, help="List all runs at once, to find every one without a row.")
@click.option("--json", "json_file", type=OutputFile(kinds.AUDIT), help="Write everything found as JSON.")
@click.option("--html", "html_file", type=OutputFile(kinds.AUDIT_PAGE), help="Write one self-contained page.")
def command(
    factory: str,
    directory: Path | None,
    backfill: Output | None,
    thorough: bool,
    json_file: Output | None,
    html_file: Output | None,
) -> None:
    """Compare a store's index with its existing runs, and name the sessions at risk. The store is only read.

    FACTORY(DIRECTORY) returns the store. Leave DIRECTORY out for a factory that has no use for one.

    \b
    Exit 0: no problem was found.
    Exit 1: the index is wrong, or a run or a discussion is broken.
    Exit 2: there is no such store, it holds no run, or an output cannot be written.
    """
    from entitykit.profiles.run_store.audit import outputs
    from entitykit.profiles.run_store.audit.auditor import Auditor
    from entitykit.profiles.run_store.audit.opening import existing_store

    files = [file for file in (json_file, html_file, backfill) if file]
    inside = [file for file in files if directory and file.path.resolve().is_relative_to(directory.resolve())]
    writing.prepare(file for file in files if file not in inside)
    if inside:
        raise CannotRun(f"{inside[0].path} is in the store's directory, which is only read; name a file outside it")
    with redirect_stdout(sys.stderr), existing_store(factory, directory) as store:
        auditor = Auditor(store, thorough=thorough)
        with progress_bar(auditor.progress):
            audit = auditor.run(factory, str(directory) if directory else None)
    texts = {json_file: outputs.as_json(audit)} if json_file else {}
    texts |= {html_file: outputs.page(audit)} if html_file else {}
    texts |= {backfill: outputs.as_json_lines(auditor.right_rows(audit))} if backfill else {}
    writing.write(texts)
    outputs.show(audit)
    sys.exit(1 if audit.problems else 0)

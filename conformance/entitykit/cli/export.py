from pathlib import Path

import click

from entitykit import contract
from entitykit.cli import options
from entitykit.cli.parsing import Command
from entitykit.files.writing import copy_files


@click.command("export", cls=Command)
@click.argument("directory", metavar="DIR", type=options.PATH)
@click.option("--force", is_flag=True, help="Overwrite files that differ, as when upgrading a vendored copy.")
def command(directory: Path, force: bool) -> None:
    """Copy the spec, the schemas and the fixtures into DIR, for vendoring."""
    folders = (contract.SPEC, contract.SCHEMAS, contract.FIXTURES)
    copies = copy_files(contract.ROOT, folders, directory, overwrite=force)
    click.echo(f"Wrote spec {contract.SPEC_VERSION} to {directory}: {len(copies)} files in spec/, schemas/, fixtures/.")

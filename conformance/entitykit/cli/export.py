from pathlib import Path

import click

from entitykit import contract
from entitykit.cli import options


@click.command("export")
@click.argument("directory", metavar="DIR", type=options.PATH)
@click.option("--force", is_flag=True, help="Overwrite files that differ, as when upgrading a vendored copy.")
def command(directory: Path, force: bool) -> None:
    """Copy the spec, the schemas and the fixtures into DIR, for vendoring."""
    from entitykit.files.copying import copy_files

    folders = (contract.SPEC, contract.SCHEMAS, contract.FIXTURES)
    copies = copy_files(contract.ROOT, folders, directory, overwrite=force)
    click.echo(f"Wrote spec {contract.SPEC_VERSION} to {directory}: {len(copies)} files in spec/, schemas/, fixtures/.")

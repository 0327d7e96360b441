import click

from entitykit.cli.parsing import Command


@click.command("explain", cls=Command)
@click.argument("name", metavar="ID")
def command(name: str) -> None:
    """Show a requirement with its cases, or a case with its steps."""
    from entitykit.reports.terminal import make_console, show_facts
    from entitykit.runner.explanation import explain

    show_facts(explain(name), make_console())

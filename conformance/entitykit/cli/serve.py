import click


@click.command("serve")
def command() -> None:
    """Run the reference as an adapter on stdin and stdout."""
    from entitykit.serve.reference import main

    main()

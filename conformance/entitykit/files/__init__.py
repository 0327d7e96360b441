"""The files that users name: reading them, and writing them so that nothing is lost."""

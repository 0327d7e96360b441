"""What runs in the child process: the server, and the loading of the reference or of a user's code."""

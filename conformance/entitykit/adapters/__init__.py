"""The kit's own adapters. They run in the child process, and put Python code behind the protocol."""

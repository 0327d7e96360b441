"""The cases of `track-record` that are code: each `@procedure` in a module here is one."""

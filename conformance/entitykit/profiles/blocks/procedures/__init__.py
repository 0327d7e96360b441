"""The cases of `blocks` that are code: each `@procedure` in a module here is one."""

"""The cases of `avatar` that are code: each `@procedure` in a module here is one."""

"""The cases of `identity-write` that are code: each `@procedure` in a module here is one."""

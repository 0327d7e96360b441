"""The cases of `residency` that are code: each `@procedure` in a module here is one."""

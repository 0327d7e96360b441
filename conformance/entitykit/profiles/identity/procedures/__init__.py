"""The cases of `identity` that are code: each `@procedure` in a module here is one."""

"""The cases of `run-store` that are code: each `@procedure` in a module here is one."""

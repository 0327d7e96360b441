"""The cases of `tool-failure` that are code: each `@procedure` in a module here is one, and `samples` makes more."""

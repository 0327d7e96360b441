"""Cases: loading them, and running one. `spec/case-format.md` defines the language."""

"""The languages that have a starter."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str
    suffix: str
    adapter: str
    """The file with the greeting."""
    test: str
    common: tuple[str, ...]
    """The files that every profile needs."""
    run: str
    run_tests: str
    build: str = ""


LANGUAGES = {
    "python": Language(
        name="python",
        suffix=".py",
        adapter="adapter.py",
        test="test_conformance.py",
        common=("protocol.py", "terms.py"),
        run="python3 adapter.py",
        run_tests="pytest",
    ),
    "node": Language(
        name="node",
        suffix=".mjs",
        adapter="adapter.mjs",
        test="conformance.test.mjs",
        common=("protocol.mjs", "terms.mjs", "json.mjs"),
        run="node adapter.mjs",
        run_tests="node --test",
    ),
    "go": Language(
        name="go",
        suffix=".go",
        adapter="main.go",
        test="conformance_test.go",
        common=("protocol.go", "terms.go", "json.go", "go.mod"),
        run="./adapter",
        run_tests="go test",
        build="go build -o adapter .",
    ),
}

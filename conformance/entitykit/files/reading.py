"""The files that users name: case files, baselines and reports."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from entitykit.errors import CannotRun
from entitykit.text import strict_json

MAX_BYTES = 64 * 2**20
FORMAT = 1


def read_json(path: Path, schema: str) -> Any:
    """The file's value, once it has passed `schema`. A BOM and CRLF line ends are fine."""
    from entitykit.contract.schemas import violation

    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise CannotRun(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB")
        value = strict_json.parse(content.decode("utf-8-sig"))
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise CannotRun(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None
    except ValueError as error:
        raise CannotRun(f"{path} is not valid JSON: {error}") from None
    if isinstance(value, dict) and isinstance(value.get("format"), int) and value["format"] > FORMAT:
        raise CannotRun(f"{path} has format {value['format']}; upgrade entitykit, which reads format {FORMAT}")
    if problem := violation(schema, value):
        raise CannotRun(f"{path} does not follow {schema}: {problem}")
    return value


def prepare(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Make the outputs' folders, and refuse before a long run what could not be written after it."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise CannotRun(f"{path} is named twice, and one use would overwrite the other")
        taken.add(path.resolve())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise CannotRun(f"cannot write {path}: {error.strerror}") from None


def write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from None

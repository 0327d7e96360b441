"""Reads the files that users name: case files, baselines and reports."""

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

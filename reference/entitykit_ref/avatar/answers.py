"""The shapes in which the tool answers. A failure is an answer too."""

from typing import Any

Answer = dict[str, Any]


class Refused(Exception):
    """Ends a call early. The caller of the tool gets `answer`, never the exception."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def error(code: str, message: str, **details: Any) -> Answer:
    return {"error": message, "code": code, **details}


def failed(error_code: str, message: str, **details: Any) -> Answer:
    return {"status": "failed", "error_code": error_code, "message": message, **details}

"""The check hook that a request asks for."""

import json
import time
from pathlib import Path

from protocol import Refusal

ERRORS = [RuntimeError, OSError, TimeoutError, ValueError, FileNotFoundError, KeyError]


def with_check(rule):
    """Gives the rule a function to call with the new record, or None. Let what it raises pass."""

    def method(params):
        script = params.get("check", {})
        objection = ERRORS[script.get("error", 0) % len(ERRORS)]("the hook refuses")

        def check(record):
            with Path(script["log"]).open("a") as file:
                file.write(json.dumps(record) + "\n")
            while "gate" in script and not Path(script["gate"]).exists():
                time.sleep(0.005)
            if script.get("refuse"):
                raise objection

        try:
            return rule(params, check if script else None)
        except Exception as error:
            if error is objection:
                raise Refusal("check_refused") from None
            raise

    return method

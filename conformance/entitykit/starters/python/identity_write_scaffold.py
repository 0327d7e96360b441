"""The check hook that a request asks for."""

import json
import time
from pathlib import Path

from protocol import Refusal


def with_check(rule):
    """Gives the rule a function to call with the new record, or None. Let what it raises pass."""
    return lambda params: rule(params, _hook(**params["check"]) if "check" in params else None)


def _hook(log, gate=None, refuse=False):
    def check(record):
        with Path(log).open("a") as file:
            file.write(json.dumps(record) + "\n")
        while gate and not Path(gate).exists():
            time.sleep(0.005)
        if refuse:
            raise Refusal("check_refused")

    return check

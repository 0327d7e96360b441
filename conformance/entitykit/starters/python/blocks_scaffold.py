"""The listener that hears a write's events."""

from pathlib import Path
from threading import Event

from protocol import Refusal


def with_listener(rule):
    """Gives the rule a function to call with each event's name and data, and adds `events` to its result or refusal."""

    def method(params):
        events = []

        def listener(name, data):
            if "stall" in params:
                Path(params["stall"]).touch()
                Event().wait()  # Until the runner kills the process.
            events.append({"name": name, "data": data})

        try:
            return {**rule(params, listener), "events": events}
        except Refusal as refusal:
            refusal.data["events"] = events
            raise

    return method

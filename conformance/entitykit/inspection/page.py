"""An inspection as one self-contained page."""

from typing import Any

from entitykit import __version__
from entitykit.inspection.view import View, clock, instant, place, voice
from entitykit.text import pages, plural

ROWS = 200


def render(view: View) -> str:
    helpers = {"clock": clock, "place": place, "plural": plural, "voice": voice}
    timeline = _timeline(view)
    return pages.render(
        "inspection.html", view=view, timeline=timeline, limit=ROWS, version=__version__, **view.data, **helpers
    )


def _timeline(view: View) -> list[dict[str, Any]]:
    """Changes of identity, first meetings and the latest outcomes, newest first."""
    data = view.data
    outcomes = data["track_record"]["recent_outcomes"] if data["track_record"] else []
    moments = [
        *({"at": change["record"]["set_at"], "change": change} for change in data["history"]),
        *({"at": each["first_seen"], "met": each} for each in view.everyone),
        *({"at": outcome["at"], "outcome": outcome} for outcome in outcomes),
    ]
    return sorted(moments, key=lambda moment: instant(moment["at"]))[::-1]

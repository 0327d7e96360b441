"""An inspection as one self-contained page."""

from typing import Any

from entitykit import __version__
from entitykit.inspection.view import NO_MANIFEST, ROWS, View, clock, instant, place, voice
from entitykit.text import pages, plural

FIRST_MEETINGS = 20


def render(view: View) -> str:
    helpers = {"clock": clock, "place": place, "plural": plural, "voice": voice}
    extras = {"timeline": _timeline(view), "limit": ROWS, "no_manifest": NO_MANIFEST, "version": __version__}
    return pages.render("inspection.html", view=view, **extras, **view.data, **helpers)


def _timeline(view: View) -> list[dict[str, Any]]:
    """Changes, first meetings and outcomes, newest first. Each has its own limit, so none crowds another out."""
    data = view.data
    outcomes = data["track_record"]["recent_outcomes"] if data["track_record"] else []
    newcomers = sorted(view.everyone, key=lambda each: instant(each["first_seen"]))[-FIRST_MEETINGS:]
    moments = [
        *({"at": change["record"]["set_at"], "change": change} for change in data["history"]),
        *({"at": each["first_seen"], "met": each} for each in newcomers),
        *({"at": outcome["at"], "outcome": outcome} for outcome in outcomes),
    ]
    return sorted(moments, key=lambda moment: instant(moment["at"]))[::-1]

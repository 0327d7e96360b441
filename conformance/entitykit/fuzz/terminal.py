"""A campaign's outcome, for a terminal."""

import shlex
from pathlib import Path

from entitykit.fuzz.campaign import Campaign
from entitykit.reports.causes import facts
from entitykit.reports.terminal import make_console, show_facts
from entitykit.text import plural, visible
from entitykit.wire.target import DEFAULT_TIMEOUT

_UNCONFIRMED = (
    "It was not seen again in a new process. If the rerun passes, look for state that outlives a case, such as a "
    "cache, or for a race."
)


def show(campaign: Campaign, saved: Path | None) -> None:
    console, finding = make_console(), campaign.finding
    effort = f"{plural(campaign.tried, 'script')} in {campaign.elapsed:.0f} s, seed {campaign.seed}"
    show_facts((("Note", visible(note)) for note in campaign.notes), console)
    if finding is None:
        console.print(f"No disagreement on {', '.join(campaign.profiles)}: {effort}.")
        return
    replay = ["entitykit", campaign.target.subcommand, "--fixtures", str(saved), "--case", finding.result.id]
    replay += ["--timeout", f"{campaign.timeout:g}"] if campaign.timeout != DEFAULT_TIMEOUT else []
    lines = [*facts(finding.result, None), *([] if campaign.confirmed else [("Note", _UNCONFIRMED)])]
    lines += [("Saved", str(saved)), ("Rerun", shlex.join([*replay, *campaign.target.arguments]))]
    console.print(f"A disagreement with the reference, in {plural(finding.steps, 'step')}: {effort}.", style="bold red")
    show_facts(((label, visible(text)) for label, text in lines), console)

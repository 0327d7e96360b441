"""What `fuzz` does once it knows its target."""

import random
import shlex
import sys
import time
from pathlib import Path
from typing import Any, NoReturn

from entitykit.cli import EXIT_INTERRUPTED
from entitykit.cli.progress import Reading, progress_bar
from entitykit.files import reading as userfiles
from entitykit.fuzz.campaign import Campaign
from entitykit.fuzz.finding import Finding
from entitykit.reports.causes import facts
from entitykit.reports.terminal import make_console, show_facts
from entitykit.text import plural, visible
from entitykit.wire.target import DEFAULT_TIMEOUT, Target

_UNCONFIRMED = (
    "It was not seen again in a new process. If the rerun passes, look for state that outlives a case, such as a "
    "cache, or for a race."
)


def fuzz_and_exit(target: Target, seed: int | None, save: Path | None, **settings: Any) -> NoReturn:
    userfiles.prepare([save])
    campaign = Campaign(target, seed=random.randrange(10**6) if seed is None else seed, **settings)
    started = time.monotonic()

    def reading() -> Reading:
        doing = "shrinking" if campaign.finding else "fuzzing"
        return time.monotonic() - started, campaign.seconds, f"{doing}: {plural(campaign.tried, 'script')}"

    status = 0
    try:
        with progress_bar(reading):
            campaign.run()
    except KeyboardInterrupt:
        status = EXIT_INTERRUPTED
    effort = f"{plural(campaign.tried, 'script')} in {time.monotonic() - started:.0f} s, seed {campaign.seed}"
    if campaign.finding:
        _show(campaign.finding, campaign, save, effort)
        sys.exit(status or 1)
    make_console().print(f"No disagreement on {', '.join(campaign.profiles)}: {effort}.")
    sys.exit(status)


def _show(finding: Finding, campaign: Campaign, save: Path | None, effort: str) -> None:
    path = save or Path(f"{finding.result.id.partition('/')[2]}.json")
    userfiles.write(path, finding.case_file())
    replay = ["entitykit", campaign.target.subcommand, "--fixtures", str(path), "--case", finding.result.id]
    replay += ["--timeout", f"{campaign.timeout:g}"] if campaign.timeout != DEFAULT_TIMEOUT else []
    lines = [*facts(finding.result, None), *([] if campaign.confirmed else [("Note", _UNCONFIRMED)])]
    lines += [("Saved", str(path)), ("Rerun", shlex.join([*replay, *campaign.target.arguments]))]
    console = make_console()
    console.print(f"A disagreement with the reference, in {plural(finding.steps, 'step')}: {effort}.", style="bold red")
    show_facts(((label, visible(text)) for label, text in lines), console)

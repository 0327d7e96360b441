"""A case for each use of the real runtime."""

from entitykit.cases.matching import Difference
from entitykit.cases.model import Case
from entitykit.cases.trial import Failure, Inconclusive, Trial
from entitykit.profiles.run_store.workflows import USES
from entitykit.profiles.run_store.workflows.use import Use

_IMPORT_SECONDS = 120
_REPLIES = 3
"""A use makes hundreds of calls of the store, so it has the time of so many replies."""


def _case(use: Use) -> Case:
    def run(trial: Trial) -> None:
        """The installed AbstractRuntime does this on the store. If it fails, it is tried on the runtime's own."""
        connection = trial.adapter.connection
        usual, connection.timeout = connection.timeout, _IMPORT_SECONDS
        trial.adapter.poll("runtime.load", {})
        connection.timeout = usual * _REPLIES
        match trial.adapter.call("runtime.drive", {"use": use.name, "home": str(trial.home.path)}):
            case {"skipped": reason}:
                raise Inconclusive(reason)
            case {"raised": error}:
                raise Failure("under the real runtime, it ended in an error", cause=error)
            case {"what": what, "expected": expected, "got": got}:
                raise Failure(f"under the real runtime, {what} went wrong", [Difference(what, expected, got)])

    needs = ["runtime", "runs" if use.subject == "store" else "ledger", *use.needs]
    case_id = f"run-store/driven/{use.name}"
    return Case(case_id, "run-store", use.title, [use.requirement], run, "1.2", needs, only_with="runtime")


CASES = [_case(use) for use in USES.values()]

"""The runtime's side of `run-store`, over the installed AbstractRuntime."""

from importlib.metadata import version

from abstractruntime import InMemoryLedgerStore, Runtime, StepPlan, WorkflowSpec
from abstractruntime.core import models, run_attribution

from entitykit.profiles.run_store.binding import runtime
from entitykit.profiles.run_store.binding.models import Models
from entitykit.serve.server import Offer, serve

WORKFLOW = WorkflowSpec("w", "n", {"n": lambda run, context: StepPlan("n", complete_output={})})


def start_vars(store, vars, **ids):
    """Start a real run. The stand-in store learns to keep it, apart from the runs that the case gave."""
    started = []
    store.save = started.append
    store.supports_create_if_absent = lambda: True
    store.create_if_absent = lambda run: (started.append(run) or run, True)
    Runtime(run_store=store, ledger_store=InMemoryLedgerStore()).start(workflow=WORKFLOW, vars=vars, **ids)
    return started[-1].vars


methods = runtime.Runtime(run_attribution, Models(models), start_vars).methods()
offer = Offer({"run-store": ["attribution", "helpers"]}, methods)
serve("abstractruntime", version("abstractruntime"), lambda profiles: offer)

"""`python old_data.py DIRECTORY`: what the first draft left in production. A chat, an automation and its discussion."""

import sys
from contextlib import closing
from pathlib import Path

from first_draft import open_store

from entitykit_ref.run_store import RunState, RunStatus

NOTE = {"automation_id": "report", "occurrence_index": 1}
SESSIONS = {
    "hello": ("chat:1", {}),
    "report": ("automation:report", {"automation": {}}),
    "why": ("discussion-session:why", {"discussion": {**NOTE, "discussion_root_run_id": "why", "seed_messages": []}}),
}

directory = Path(sys.argv[1]).resolve()
directory.mkdir()
with closing(open_store(directory)) as store:
    for run_id, (session_id, meta) in SESSIONS.items():
        variables = {"_meta": meta, "workspace_root": f"/workspaces/{run_id}"}
        store.save(RunState(run_id, "assistant", RunStatus.COMPLETED, "end", variables, session_id=session_id))

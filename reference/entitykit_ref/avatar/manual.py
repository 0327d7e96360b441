"""The `manual` action."""

from pathlib import Path

from entitykit_ref.avatar.answers import Answer

MANUAL_FILE = Path(__file__).with_name("manual.md")


def show_manual(path: Path) -> Answer:
    answer = {"action": "manual", "manual_path": str(path.absolute())}
    try:
        return {"status": "ok", **answer, "manual": path.read_bytes().decode()}
    except (OSError, UnicodeDecodeError) as problem:
        return {"status": "degraded", **answer, "manual": "", "error": f"the manual cannot be read: {problem}"}

"""Installs the kit in an environment of its own, and leaves the job's packages as they are.

A module or a store needs its dependencies, so for those that environment also sees the job's packages, behind its own.
"""

import os
import site
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

home = Path(tempfile.mkdtemp(prefix="entitykit-", dir=os.environ["RUNNER_TEMP"]))
venv.create(home, symlinks=True)
python = home / "bin" / "python"
if not os.environ["INPUT_COMMAND"].strip():
    folders = [*([site.getusersitepackages()] if site.ENABLE_USER_SITE else []), *site.getsitepackages()]
    lines = "".join(f"import site; site.addsitedir({folder!r})\n" for folder in folders)
    next(home.glob("lib/*/site-packages")).joinpath("zz-job.pth").write_text(lines)
kit = Path(__file__).resolve().parents[3]
status = subprocess.run([sys.executable, "-I", "-m", "pip", "--python", python, "install", "--quiet", kit]).returncode

# Later steps get the command, and keep their own `python`.
(home / "command").mkdir()
(home / "command" / "entitykit").symlink_to(home / "bin" / "entitykit")
for variable, line in (("GITHUB_PATH", home / "command"), ("GITHUB_OUTPUT", f"python={python}")):
    with Path(os.environ[variable]).open("a") as file:
        print(line, file=file)
sys.exit(status)

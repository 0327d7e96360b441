"""Virtual environments with real upstream releases, built from the registry and kept in `.cache/`."""

import fcntl
import hashlib
import subprocess
import sys

from uv import find_uv_bin

from harness.support import ROOT, program

_CACHE = ROOT / ".cache" / "environments"


def environment(*, packages=(), bare=(), python=None):
    """The interpreter of an environment with `packages`, and `bare` ones without their dependencies.

    entitykit is importable there from the checkout. Its standard-library adapter loop always works; for the
    whole command, put `KIT_DEPENDENCIES` among the packages. `python` is a version, such as "3.14".
    """
    name = hashlib.sha256(repr((packages, bare, python, sys.version, str(ROOT))).encode()).hexdigest()[:12]
    home = _CACHE / name
    interpreter = home / "bin" / "python"
    _CACHE.mkdir(parents=True, exist_ok=True)
    with (_CACHE / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "ready").exists():
            _uv("venv", "--clear", "--no-project", "--python", _interpreter(python), home)
            for options, names in (((), packages), (("--no-deps",), bare)):
                if names:
                    _uv("pip", "install", "--python", interpreter, *options, *names)
            site = next(home.glob("lib/python*/site-packages"))
            (site / "entitykit.pth").write_text(f"{ROOT / 'conformance'}\n{ROOT / 'reference'}\n")
            (home / "ready").touch()
    return interpreter


KIT_DEPENDENCIES = ("-r", str(ROOT / "pyproject.toml"))


def with_runtime():
    """The interpreter of an environment in which AbstractRuntime can run automations."""
    bare = ("abstractruntime==0.13.0", "abstractcore==2.30.0")
    return environment(packages=(*KIT_DEPENDENCIES, "pydantic", "httpx"), bare=bare)


def _interpreter(version):
    if version is None:
        return sys.executable
    found = subprocess.run([find_uv_bin(), "python", "find", "--no-project", version], capture_output=True, text=True)
    if found.returncode == 0:
        return found.stdout.strip()
    prefix = _CACHE / f"python-{version}"
    if not (prefix / "bin" / "python").exists():
        create = [program("micromamba"), "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", f"python={version}"]
        subprocess.run(create, check=True)
    return prefix / "bin" / "python"


def _uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)

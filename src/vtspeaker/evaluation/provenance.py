"""The software behind a result."""

import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

_LIBRARIES = "vtspeaker snakemake numpy scipy numba soundfile soxr pandas matplotlib"
_CHECKOUT = Path(__file__).parents[3]


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES.split()}


def commit() -> str | None:
    """Of the checkout that the package runs from; an installed wheel has only its version."""
    if not (_CHECKOUT / ".git").exists() or not shutil.which("git"):
        return None

    def git(*arguments: str) -> str:
        command = ["git", "-C", str(_CHECKOUT), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()

    edited = git("status", "--porcelain", "--", "src", "scripts", "workflow/rules", "Snakefile")
    return git("rev-parse", "HEAD") + (" with local edits" if edited else "") or None

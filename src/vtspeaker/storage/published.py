"""A folder of results, with a stamp that says which job wrote it and what it wrote."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from vtspeaker.storage.atomic import write_text

_STAMP = ".stamp.json"
_LONGEST_NAME = 70


def file_name(text: str) -> str:
    """A user's name as part of one file's name. Different names stay different."""
    name = quote(text, safe="=").replace("%20", "+").replace("%", "@")
    name = "@2E" + name[1:] if name.startswith(".") else name
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME - 9]}@{hashlib.sha256(text.encode()).hexdigest()[:8]}"
    return name


def _fingerprint(path: Path) -> str | None:
    if not path.is_file():
        return None
    size = path.stat().st_size
    with path.open("rb") as file:  # enough to cover every table, and quick for score files
        return f"{size} {hashlib.sha256(file.read(1 << 20)).hexdigest()[:16]}"


def _read_stamp(folder: Path) -> tuple[str, dict[str, str]]:
    try:
        stamp = json.loads((folder / _STAMP).read_text())
        inside = {k: v for k, v in stamp["files"].items() if not {"..", "/"} & set(Path(k).parts)}
        return stamp["job"], inside
    except FileNotFoundError, ValueError:
        return "", {}


def _write_stamp(folder: Path, job: str, files: dict[str, str | None]) -> None:
    write_text(folder / _STAMP, json.dumps({"job": job, "files": files}, indent=1) + "\n")


def is_published(folder: Path, job: str) -> bool:
    stamped, files = _read_stamp(folder)
    return stamped == job and all(_fingerprint(folder / name) == files[name] for name in files)


@contextmanager
def publishing(folder: Path, job: str, lock: Path) -> Iterator[Path]:
    """Yield a folder to write in, whose files then replace those of the job before.

    Files that the user added to `folder` stay.
    """
    staging = folder / ".staging"
    with FileLock(lock):  # a job can outlive a run that was killed
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        try:
            yield staging
            paths = sorted(path for path in staging.rglob("*") if path.is_file())
            new = {path.relative_to(staging).as_posix(): _fingerprint(path) for path in paths}
            for name, fingerprint in _read_stamp(folder)[1].items():
                if _fingerprint(folder / name) == fingerprint:
                    (folder / name).unlink()
            _write_stamp(folder, job, new)
            for name in new:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(folder / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)

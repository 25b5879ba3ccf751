"""Experiment folders outside the checkout."""

import shutil
from pathlib import Path

from vtspeaker.errors import InputError
from vtspeaker.storage.atomic import write_text

_PACKAGED = Path(__file__).with_name("project")
ROOT = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2]
_SNAKEFILE = """# The rules stay in the package, so that an upgrade brings their new versions.
from vtspeaker.projects import ROOT


include: ROOT / "Snakefile"


rule default:
    input:
        rules.all.input,
    default_target: True
"""


def create_project(folder: Path) -> None:
    """Nothing that is in `folder` already is overwritten."""
    sources = [ROOT / "config.yaml", *ROOT.glob("workflow/experiments/*.yaml")]
    sources += ROOT.glob("profiles/*/profile.yaml")
    copies = {folder / source.relative_to(ROOT): source for source in sources}
    if taken := [path for path in (folder / "Snakefile", *copies) if path.exists()]:
        raise InputError(f"{taken[0]} exists already; choose another folder")
    for copy, source in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    write_text(folder / "Snakefile", _SNAKEFILE)

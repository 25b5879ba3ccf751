"""Usage: subsystems.py FOLDER. What each SRE 2010 subsystem costs, from its jobs' logs.

The audio is real. Words and phones are synthetic, so that no recogniser is needed.
"""

import json
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import recipes
import soundfile
from pages import publish

from vtspeaker.arrays import seeded
from vtspeaker.evaluation.markup import tsv
from vtspeaker.projects import ROOT
from vtspeaker.words.phones import PHONES

_SYSTEMS = ("cep", "foc", "plp", "nasals", "mllr", "ngram", "pros", "sri1", "sri2")
_CONFIG = {
    "corpus": {"kind": "manifest", "path": "segments.tsv"},
    "conditions": [{"name": "clean"}],
    "recognition": {"words": ["words.ctm"], "phones": ["phones.ctm"]},
    "jfa": {"channel_sets": ["all"]},
}


def _segments(export: Path) -> Iterator[dict[str, object]]:
    """The first few of each speaker."""
    for split in ("train", "eval"):
        lines = (
            (export / f"{split}_clean" / name).read_text().splitlines()
            for name in ("wav.scp", "spk2utt", "spk2gender")
        )
        paths, spoken, sexes = (dict(line.split(maxsplit=1) for line in own) for own in lines)
        for speaker, names in spoken.items():
            about = {"speaker": speaker, "sex": sexes[speaker], "split": split}
            yield from ({"id": name, "path": paths[name]} | about for name in names.split()[:3])


def _ctm(seconds: dict[object, float], labels: Sequence[str], step: float) -> str:
    return "".join(
        f"{name} 1 {k * step:.2f} {step} {label}\n"
        for name, length in seconds.items()
        for k, label in enumerate(seeded(name).choice(labels, int(length / step)))
        if k * step % 3 < 2.5  # `pros` models pauses too
    )


def _rows(work: Path, hours: float) -> Iterator[dict[str, object]]:
    jobs = defaultdict(list)
    for job in (json.loads(log.read_text()) for log in work.glob("*/*.log")):
        owner = job["job"].split()[0]
        jobs[f"`{owner}`" if owner in _SYSTEMS else "Audio, segmentation, report"].append(job)
    for name, own in sorted(jobs.items()):
        yield {
            "System": name,
            "Jobs": len(own),
            f"CPU seconds for {hours:.1f} hours": f"{sum(job['cpu_seconds'] for job in own):.0f}",
            "Largest job (MB)": max(job["peak_mb"] for job in own),
        }


if __name__ == "__main__":
    folder = Path(sys.argv[1]).absolute()
    here, segments = folder / "sre10", list(_segments(recipes.export(folder)))
    seconds = {own["id"]: soundfile.info(own["path"]).duration for own in segments}
    shutil.rmtree(here, ignore_errors=True)
    here.mkdir()
    (here / "segments.tsv").write_text(tsv(segments))
    (here / "words.ctm").write_text(_ctm(seconds, [f"w{k}" for k in range(100)], 0.3))
    (here / "phones.ctm").write_text(_ctm(seconds, list(PHONES), 0.1))
    (here / "timed.json").write_text(json.dumps(_CONFIG))
    files = ROOT / "workflow/experiments/sre10.yaml", "timed.json"
    recipes.execute(here, *recipes.SNAKEMAKE, "--configfile", *files)
    publish("subsystems", _rows(here / "work", sum(seconds.values()) / 3600))

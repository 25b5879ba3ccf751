"""Write every version's audio, and the trials, as Kaldi data folders."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from vtspeaker.corpus.trials import Trials
from vtspeaker.signal.band import RATE
from vtspeaker.stages.rendering import Rendering
from vtspeaker.storage.atomic import write_text
from vtspeaker.storage.published import file_name, publishing
from vtspeaker.storage.records import build, read_record
from vtspeaker.storage.trial_text import write_key

_NOTE = """Kaldi data folders of {corpus}, one for each split and degradation.
Extract an embedding for every utterance in every folder, and keep the utterance ids.
Or write `enrol test score` lines for each file trials_<name> to a file scores_<name>.
"""
_LOUDEST, _QUIETEST = 0.999, 0.03  # peaks, between which 16 bits hold the audio as it is


@dataclass(frozen=True)
class Folder:
    renderings: list[Rendering]
    utterances: dict[str, tuple[str, str, str]]  # id: speaker, utterance, sex


@dataclass(frozen=True)
class Key:
    name: str
    trials: Path
    sides: tuple[str, str]  # folders


def _write_table(path: Path, rows: dict[str, str]) -> None:
    write_text(path, "".join(f"{key} {rows[key]}\n" for key in sorted(rows)))


def _write_folder(staging: Path, final: Path, folder: Folder) -> None:
    (staging / "wav").mkdir(parents=True)
    files, spoken = {}, defaultdict(list)
    for rendering in folder.renderings:
        for name, samples in rendering.segments():
            speaker, utterance, _ = folder.utterances[name]
            spoken[speaker].append(utterance)
            file, peak = f"wav/{file_name(name)}.wav", float(np.abs(samples).max())
            gain = 1 if _QUIETEST <= peak <= _LOUDEST else _LOUDEST / peak
            soundfile.write(staging / file, gain * samples, RATE, "PCM_16")
            files[utterance] = str(final / file)
    _write_table(staging / "wav.scp", files)
    _write_table(staging / "utt2spk", {u: speaker for speaker, u, _ in folder.utterances.values()})
    _write_table(staging / "spk2utt", {k: " ".join(sorted(own)) for k, own in spoken.items()})
    if all((sexes := {speaker: sex for speaker, _, sex in folder.utterances.values()}).values()):
        _write_table(staging / "spk2gender", sexes)


def model_ids(trials: Trials, utterances: list[str]) -> list[str]:
    """An enrolment goes by its utterance's id, unless some have several."""
    if len(trials.members) > len(trials.models):
        return [file_name(model) for model in trials.models.tolist()]
    return [utterances[k] for k in trials.members]


def _write_key(staging: Path, key: Key, data: dict[str, Folder]) -> None:
    trials, name = build(Trials, read_record(key.trials)), file_name(key.name)
    enrolled, tests = (
        [data[side].utterances.get(segment, ("", ""))[1] for segment in trials.segments.tolist()]
        for side in key.sides
    )
    models = model_ids(trials, enrolled)
    if len(trials.members) > len(models):
        members = [" ".join(enrolled[k] for k in own) for own in trials.enrolments]
        _write_table(staging / f"enrolments_{name}", dict(zip(models, members, strict=True)))
    write_key(staging / f"trials_{name}", models, tests, trials, slice(None), " ")


def run(output: Path, folder: Path, corpus: str, data: dict[str, Folder], keys: list[Key]) -> None:
    with publishing(folder, output.stem, output.with_name("lock")) as staging:
        write_text(staging / "README.txt", _NOTE.format(corpus=corpus))
        for name, own in data.items():
            _write_folder(staging / name, folder / name, own)
        for key in keys:
            _write_key(staging, key, data)

"""Usage: inputs.py LIBRISPEECH FOLDER. The speech and the models that every stage starts from."""

import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path

import kaldi_files
import numpy as np
import recipes
import soundfile

from vtspeaker.arrays import Array, seeded
from vtspeaker.features.analysis import Analysis, analyse
from vtspeaker.models.subspace import Subspace
from vtspeaker.models.subspace_training import initial_subspace, train_subspace
from vtspeaker.models.ubm import train_ubm
from vtspeaker.parallel import each, workers
from vtspeaker.settings import (
    Degradation,
    FeatureSettings,
    FrontEnd,
    IvectorSettings,
    UbmSettings,
    VtsSettings,
)
from vtspeaker.signal.audio import read_audio
from vtspeaker.signal.band import RATE
from vtspeaker.signal.mixing import NoiseTrack, degrade, make_babble
from vtspeaker.storage.records import build, fields_of, read_record, write_records
from vtspeaker.systems.method import Method, build_method, method_named

SEGMENTS, SECONDS, COMPONENTS, DIM = 256, 30, 512, 400
OTHER_COMPONENTS, LITERAL_SEGMENTS, NOISY = (64, 2048), 8, "8dB"
JFA_SEGMENTS, JFA_RANKS = 40, (300, 100)
FRONT_ENDS = {  # the defaults
    "mvn": FrontEnd("mvn", FeatureSettings(speech_threshold=0.4), None, 0.2),
    "vts": FrontEnd("vts", FeatureSettings(speech_threshold=0.2), VtsSettings(), 0.2),
}


def _speech(corpus: Path, subsets: str, per_chapter: int) -> Iterator[Array]:
    size = SECONDS * RATE
    for chapter in sorted(corpus.glob(f"{subsets}/*/*/")):
        samples = np.empty(0, np.float32)
        for file in sorted(chapter.glob("*.flac")):
            samples = np.append(samples, read_audio(file))
            if len(samples) >= per_chapter * size:
                yield from samples[: per_chapter * size].reshape(-1, size)
                break


def _train(path: Path, base: str, audio: list[Array], components: int) -> None:
    """Briefly, and more so for the sizes that have no peer."""
    front_end = FRONT_ENDS[base]
    analyses = [analyse(samples, front_end.features) for samples in audio]
    frames = np.concatenate(list(map(method_named(base).speech_frames, analyses)))
    settings = UbmSettings(components, "block" if base == "vts" else "diagonal", iterations=3)
    ubm, _ = deque(train_ubm(frames, settings, seeded(0)), 1)[0]
    method = build_method(front_end, fields_of(ubm))
    analyses = analyses if components == COMPONENTS else analyses[::6]
    evidence = each(lambda analysis: method.evidence(method.collect(analysis)), analyses)
    with tempfile.TemporaryFile() as scratch:
        steps = train_subspace(evidence.copy, IvectorSettings(DIM, 2), seeded(0), scratch)
        subspace, _ = deque(steps, 1)[0]
    write_records(path, [fields_of(ubm) | fields_of(subspace)])


def models(folder: Path, base: str, components: int = COMPONENTS) -> tuple[Method, Subspace]:
    arrays = read_record(folder / f"{base}{components}.rec")
    return build_method(FRONT_ENDS[base], arrays), build(Subspace, arrays)


def audio_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("wav/*.wav"))


def literal_analyses(folder: Path) -> list[Analysis]:
    """A few segments, of different speakers."""
    files = audio_files(folder)[:: SEGMENTS // LITERAL_SEGMENTS]
    return [analyse(read_audio(file), FRONT_ENDS["vts"].features) for file in files]


def _write_audio(folder: Path, audio: list[Array]) -> None:
    (folder / "wav").mkdir(parents=True)
    for k, samples in enumerate(audio):
        soundfile.write(folder / f"wav/{k:04}.wav", samples, RATE, "PCM_16")
    (folder / "wav.scp").write_text("".join(f"{f.stem} {f}\n" for f in audio_files(folder)))


def _write_noisy(folder: Path, audio: list[Array], talkers: list[Array]) -> None:
    babble = [NoiseTrack(make_babble(talkers, len(talkers), SECONDS * RATE, seeded(0)))]
    noisy = [degrade(own, str(k), Degradation(8, "test"), babble, 0) for k, own in enumerate(audio)]
    _write_audio(folder / NOISY, [own / np.abs(own).max() for own in noisy])
    (folder / NOISY / f"vts{COMPONENTS}.rec").symlink_to(folder / f"vts{COMPONENTS}.rec")


def _write_intermediates(folder: Path, audio: list[Array]) -> None:
    method, subspace = models(folder, "mvn")
    analyses = [analyse(samples, method.front_end.features) for samples in audio]
    frames, statistics = each(method.speech_frames, analyses), each(method.collect, analyses)
    evidence = list(map(method.evidence, statistics[:JFA_SEGMENTS]))
    write_records(folder / "statistics.rec", statistics)
    kaldi_files.write_frames(folder / "frames.ark", ((f"{k:04}", f) for k, f in enumerate(frames)))
    kaldi_files.write_ubm(folder / "ubm", method.ubm)
    kaldi_files.write_extractor(folder / "extractor", method.ubm, subspace.matrix)
    np.savez(
        folder / "speech.npz",
        frames=np.concatenate(frames),
        ends=np.cumsum(list(map(len, frames))),
        counts=[own.counts for own in evidence],
        first=[own.first for own in evidence],
        voices=initial_subspace(evidence.copy, JFA_RANKS[0], seeded(0)).flat,
        channels=initial_subspace(evidence.copy, JFA_RANKS[1], seeded(1)).flat,
        **fields_of(method.ubm),
    )


def _write_synthetic(folder: Path) -> None:
    """The corpus has too few speakers for a back end of this size."""
    random = seeded("back end")
    speakers = np.arange(10_000) % 1000
    vectors = random.normal(size=(1000, 200))[speakers] * np.linspace(1, 0.1, 200)
    vectors = (vectors + random.normal(size=vectors.shape)).astype(np.float32)
    enrol, test = np.divmod(np.arange(6_000_000, dtype=np.int32), 3000)
    targets = random.random(len(test)) < 0.01
    np.savez(
        folder / "synthetic.npz",
        training=vectors[:5000],
        speakers=speakers[:5000],
        enrolled=vectors[5000:7000],
        tests=vectors[7000:],
        pairs=[enrol, test],
        targets=targets,
        scores=(random.normal(size=len(test)) + 4 * targets).astype(np.float32),
    )


if __name__ == "__main__":
    corpus, folder = (Path(own).absolute() for own in sys.argv[1:])
    if not (corpus / "train-clean-5").is_dir():
        sys.exit(f"{corpus} lacks a subset; give LIBRISPEECH=DIR, or run `make librispeech` first")
    folder.mkdir(parents=True)
    _write_audio(folder, list(islice(_speech(corpus, "dev-*", 2), SEGMENTS)))
    audio = list(map(read_audio, audio_files(folder)))
    with workers(2):
        training = list(islice(_speech(corpus, "train-clean-5", 6), SEGMENTS))
        for base, components in product(FRONT_ENDS, (COMPONENTS, *OTHER_COMPONENTS)):
            _train(folder / f"{base}{components}.rec", base, training, components)
        _write_intermediates(folder, audio)
    _write_noisy(folder, audio, training[::16])
    _write_synthetic(folder)
    recipes.prepare(corpus, folder)

"""Usage: sizes.py FOLDER. From samples to i-vectors, at other lengths, sizes and cores."""

import sys
import time
from pathlib import Path

import numpy as np
from inputs import COMPONENTS, FRONT_ENDS, NOISY, OTHER_COMPONENTS, SECONDS, audio_files, models
from pages import publish

from vtspeaker.arrays import Array
from vtspeaker.features.analysis import analyse
from vtspeaker.parallel import stream, workers
from vtspeaker.signal.audio import read_audio
from vtspeaker.signal.band import RATE
from vtspeaker.systems.extractor import ivectors

_MOST_SEGMENTS, _MOST_SECONDS = 48, 2400


def _milliseconds(folder: Path, base: str, components: int, audio: Array) -> dict[str, str]:
    method, subspace = models(folder, base, components)

    def timed(audio: Array, cores: int) -> str:
        started, settings = time.perf_counter(), method.front_end.features
        with workers(cores):
            statistics = stream(lambda samples: method.collect(analyse(samples, settings)), audio)
            list(ivectors(method, subspace, statistics))
        return f"{1000 * (time.perf_counter() - started) / len(audio):.0f}"

    timed(audio[:1], 1)
    return {f"`{base}`, 1 core": timed(audio, 1), f"`{base}`, 2 cores": timed(audio, 2)}


def _row(folder: Path, speech: str, seconds: int, components: int) -> dict[str, object]:
    files = audio_files(folder if speech == "clean" else folder / NOISY)
    samples, count = np.concatenate(list(map(read_audio, files))), _MOST_SECONDS // seconds
    audio = samples[: min(count, _MOST_SEGMENTS) * seconds * RATE].reshape(-1, seconds * RATE)
    row: dict[str, object] = {"Speech": speech, "Seconds": seconds, "Components": components}
    for base in FRONT_ENDS:
        row |= _milliseconds(folder, base, components, audio)
    return row


if __name__ == "__main__":
    cases = [("clean", seconds, COMPONENTS) for seconds in (3, SECONDS, 300)]
    cases += [("clean", SECONDS, components) for components in OTHER_COMPONENTS]
    cases += [("8 dB", SECONDS, COMPONENTS)]
    publish("sizes", [_row(Path(sys.argv[1]), *case) for case in cases])

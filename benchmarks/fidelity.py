"""Usage: fidelity.py MODEL AUDIO...

Cosines between a saved VTS system's i-vectors and those of the literal equations, on each file as
it is and in babble made from the other files.
"""

import sys
from pathlib import Path

import numpy as np

from vtspeaker.arrays import seeded
from vtspeaker.features.analysis import analyse
from vtspeaker.features.mfcc import dct_matrix
from vtspeaker.models.subspace import Subspace
from vtspeaker.settings import Degradation
from vtspeaker.signal.audio import read_audio
from vtspeaker.signal.mixing import NoiseTrack, degrade, make_babble
from vtspeaker.storage.records import build
from vtspeaker.storage.saved_system import load_system
from vtspeaker.systems.extractor import ivectors
from vtspeaker.systems.method import build_method

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import oracles

model, *files = map(Path, sys.argv[1:])
saved, audio = load_system(model), [read_audio(file) for file in files]
front_end, arrays = saved.header.front_ends[0], next(iter(saved.parts[0].values()))
method, subspace = build_method(front_end, arrays), build(Subspace, arrays)
dct, matrix = dct_matrix(front_end.features), oracles.plain_matrix(subspace)
for k, samples in enumerate(audio):
    babble = NoiseTrack(make_babble(audio[:k] + audio[k + 1 :], 16, len(samples), seeded(k)))
    for snr in (None, 20, 8):
        noisy = degrade(samples, str(k), Degradation(snr, "test"), [babble], 0)
        one = analyse(noisy, front_end.features)
        speech, pauses = (one.frames()[kind].astype(float) for kind in (one.speech, ~one.speech))
        noise = oracles.fit_noise(method.ubm, dct, speech, pauses, front_end.vts)
        mixture = oracles.adapt(method.ubm, dct, noise, front_end.vts.phase_factor)
        literal = oracles.posterior(matrix, *oracles.statistics(mixture, speech))[0]
        fast = next(ivectors(method, subspace, [method.collect(one)]))
        cosine = fast @ literal / np.linalg.norm(fast) / np.linalg.norm(literal)
        print(files[k].name, snr or "clean", f"{cosine:.4f}", sep="\t", flush=True)

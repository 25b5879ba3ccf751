"""Time the words of reference transcripts. Only the word error rates use these."""

from pathlib import Path

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.stages.rendering import Rendering
from vtspeaker.storage.memo import remembered
from vtspeaker.storage.records import Record, write_records
from vtspeaker.words.aligner import Aligner
from vtspeaker.words.timed import spoken_words

_WIDEST_BEAM = 1e-250  # whole segments are aligned at once


def run(output: Path, rendering: Rendering, texts: dict[str, str], memo: Path) -> None:
    aligner = Aligner(_WIDEST_BEAM)

    def timed(samples: Array, words: list[str]) -> Record:
        inputs = [samples, np.array(words, str)]
        return remembered(memo, inputs, lambda: {"middles": aligner.word_middles(samples, words)})

    write_records(
        output,
        ({"id": k} | timed(own, spoken_words(texts[k])) for k, own in rendering.segments()),
    )

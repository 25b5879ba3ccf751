"""Forced alignment with the US English model and dictionary that come with PocketSphinx."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pocketsphinx
import soxr

from vtspeaker.arrays import Array
from vtspeaker.signal.band import HOP, RATE
from vtspeaker.words.timed import LONGEST_WINDOW, Timed

_MODEL_RATE = 16000


def _stretches(words: Timed) -> Iterator[tuple[list[str], int, int]]:
    """Runs of words that are short enough to align at once."""
    run: list[str] = []
    first = last = 0
    for word, (start, end) in zip(words.labels.tolist(), words.spans.tolist(), strict=True):
        if run and start >= last and end - first > LONGEST_WINDOW:
            yield run, first, last
            run = []
        first, last = (first, max(last, end)) if run else (start, end)
        run.append(word)
    if run:
        yield run, first, last


def _pcm(samples: Array) -> bytes:
    wide = soxr.resample(samples, RATE, _MODEL_RATE)
    return (wide * (20000 / max(np.abs(wide).max(), 1e-9))).astype(np.int16).tobytes()


def _decode(decoder: pocketsphinx.Decoder, audio: bytes) -> None:
    decoder.reinit_feat()  # or its noise estimate would carry over from other audio
    decoder.start_utt()
    decoder.process_raw(audio, full_utt=True)
    decoder.end_utt()


class Aligner:
    def __init__(self, widest_beam: float = 0.0) -> None:
        """The usual beams often lose every path to the last word, and then the widest is tried.

        A beam of 0 prunes nothing, at a cost that grows with the square of the length.
        """
        self.decoders = [
            pocketsphinx.Decoder(lm=None, bestpath=False, loglevel="FATAL", ds=2, topn=2, **beams)
            for beams in ({}, dict.fromkeys(["beam", "wbeam", "pbeam"], widest_beam))
        ]

    def _is_known(self, word: str) -> bool:
        return bool(self.decoders[0].lookup_word(word))

    def _aligned(self, audio: bytes, words: list[str]) -> pocketsphinx.Decoder | None:
        """A decoder that has found all the words that the dictionary has, if there is one."""
        known = list(filter(self._is_known, words))
        for decoder in self.decoders if known else []:
            decoder.set_align_text(" ".join(known))
            _decode(decoder, audio)
            if (found := decoder.hyp()) and len(found.hypstr.split()) == len(known):
                return decoder
        return None

    def phones(self, samples: Array, words: Timed) -> Timed:
        """A stretch whose words cannot be fitted to it has none."""
        entries = []
        for run, first, last in _stretches(words):
            audio = _pcm(samples[first * HOP : last * HOP])
            if decoder := self._aligned(audio, run):
                with suppress(RuntimeError):  # its second pass can fail too
                    decoder.set_alignment()
                    _decode(decoder, audio)
                    entries += [
                        (phone.name, first + phone.start, first + phone.start + phone.duration)
                        for phone in decoder.get_alignment().phones()
                        if phone.name.isalpha() and phone.name != "SIL"
                    ]
        return Timed.of(entries)

    def word_middles(self, samples: Array, words: list[str]) -> Array:
        """In frames. Words that cannot be aligned are spread evenly between those that can."""
        places, middles = [-0.5], [0.0]
        if decoder := self._aligned(_pcm(samples), words):
            places += [k for k, word in enumerate(words) if self._is_known(word)]
            spoken = (s for s in decoder.seg() if not re.match(r"[<\[(]", s.word))
            middles += [(s.start_frame + s.end_frame) / 2 for s in spoken]
        ends = [*places, len(words) - 0.5], [*middles, len(samples) / HOP]
        return np.interp(np.arange(len(words)), *ends)

"""The ten prosodic systems of §3.4 of Scheffer et al."""

from vtspeaker.arrays import Array
from vtspeaker.features.prosody import contours, sequences, uniform_regions, valley_regions
from vtspeaker.systems.frames import Frames, Recording
from vtspeaker.words.phones import syllable_spans

_SEQUENCES = (1.0, 1.0, 0.5, 0.5)  # unigrams, ff, pf and fp


class System(Frames):
    weights = (*_SEQUENCES, *(weight / 2 for weight in _SEQUENCES), *_SEQUENCES[:2])

    def streams(self, recording: Recording) -> list[Array]:
        signals, voiced = contours(recording.samples, recording.speech)
        return [
            *sequences(signals, valley_regions(signals[:, 1], voiced)),
            *sequences(signals, syllable_spans(recording.phones)),
            *sequences(signals, uniform_regions(recording.speech))[:2],
        ]

"""`cep` on the syllables that hold [n] or [ng] (§3.1.2 of Scheffer et al.)."""

from vtspeaker.arrays import Array
from vtspeaker.signal.spans import mask_of
from vtspeaker.systems import cep
from vtspeaker.systems.frames import Recording
from vtspeaker.words.phones import syllable_spans


class System(cep.System):
    def chosen(self, recording: Recording) -> Array:
        spans = syllable_spans(recording.phones, holding=("N", "NG"))
        return recording.speech & mask_of(spans, len(recording.speech))

"""PLP features as a recogniser normalises them (§3.1.4 of Scheffer et al.)."""

from functools import cached_property

from vtspeaker.arrays import Array
from vtspeaker.systems.frames import Frames, Recording
from vtspeaker.words.acoustic import AcousticModel, Aligned


class System(Frames):
    @cached_property
    def model(self) -> AcousticModel:
        return AcousticModel(**self.acoustic)

    def streams(self, recording: Recording) -> list[Array]:
        assert self.settings.cmllr_prior
        aligned = Aligned.of(recording.samples, recording.speech, recording.phones)
        return [self.model.adapted_features(aligned, self.settings.cmllr_prior)[recording.speech]]

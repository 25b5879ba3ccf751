"""Settings of the numerical stages: declarations only.

Their values enter the jobs' digests, so this file is left out of the code digests and must hold no
logic. config.yaml explains each field.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Ge, Gt, Interval, Le, MaxLen, MinLen

Count = Annotated[int, Ge(1)]
Share = Annotated[float, Interval(ge=0, le=1)]
Pause = Annotated[float, Interval(ge=0, le=10)]
Choices = float | tuple[float | None, ...] | None  # of several, each segment draws one


@dataclass(frozen=True)
class SyntheticSettings:
    train_speakers: Annotated[int, Interval(ge=2, le=10_000)] = 32
    eval_speakers: Annotated[int, Interval(ge=2, le=10_000)] = 22
    babble_speakers: Annotated[int, Interval(ge=0, le=1_000)] = 12
    sessions: Annotated[int, Interval(ge=2, le=100)] = 4
    seconds: Annotated[float, Interval(ge=2, le=3600)] = 6.0


@dataclass(frozen=True)
class LibriSpeechSettings:
    train: tuple[str, ...] = ("dev-clean", "dev-other", "train-clean-5")
    eval: tuple[str, ...] = ("test-clean", "test-other")
    babble_speakers: tuple[str, ...] = (
        "118",
        "777",
        "1686",
        "1919",
        "3000",
        "3170",
        "3853",
        "5543",
    )
    segment_seconds: Annotated[float, Interval(ge=1, le=3600)] = 20.0
    shortest_seconds: Annotated[float, Ge(0)] = 0.0
    segments_per_chapter: Count | None = None
    url: str = "https://www.openslr.org/resources"
    md5: dict[str, str] = field(default_factory=dict)
    download_to: Path = Path("data/downloads")


@dataclass(frozen=True)
class FeatureSettings:
    cepstra: Annotated[int, Interval(ge=2, le=40)] = 20
    filters: Annotated[int, Interval(ge=2, le=64)] = 24
    low_hz: Annotated[float, Ge(0)] = 20.0
    high_hz: Annotated[float, Le(4000)] = 3700.0
    speech_threshold: Annotated[float, Interval(gt=0, lt=1)] | Literal["auto"] = "auto"
    spacing: Literal["mel", "linear"] = "mel"


@dataclass(frozen=True)
class UbmSettings:
    components: Annotated[int, Interval(ge=1, le=4096)] = 512
    covariance: Literal["auto", "diagonal", "block"] = "auto"
    by_sex: bool = False
    iterations: Count = 8
    variance_floor: Annotated[float, Interval(gt=0, lt=1)] = 0.01
    max_frames: Annotated[int, Ge(1000)] = 1_000_000


@dataclass(frozen=True)
class VtsSettings:
    phase_factor: Annotated[float, Interval(ge=0, le=10)] = 1.0
    schedule: tuple[Literal["means", "covariances"], ...] = (
        "means",
        "covariances",
        "means",
        "means",
    )
    covariance_steps: Count = 300


@dataclass(frozen=True)
class FrontEnd:
    """All that decides how audio becomes evidence, given a UBM."""

    base: str
    features: FeatureSettings
    vts: VtsSettings | None
    posterior_scale: float = 1.0


@dataclass(frozen=True)
class IvectorSettings:
    dim: Annotated[int, Interval(ge=1, le=1000)] = 400
    iterations: Count = 5
    minimum_divergence: bool = True
    posterior_scale: Annotated[float, Interval(gt=0, le=1)] = 0.2


@dataclass(frozen=True)
class LdaSettings:
    dim: Count | Literal["max"] = "max"
    shrinkage: Share = 0.7


@dataclass(frozen=True)
class PldaSettings:
    iterations: Count = 10
    shrinkage: Share = 0.3


@dataclass(frozen=True)
class CalibrationSettings:
    prior: Annotated[float, Interval(gt=0, lt=1)] = 0.5
    folds: Annotated[int, Interval(ge=3, le=30)] = 8
    side_information: bool = False


@dataclass(frozen=True)
class SegmentationSettings:
    least_speech: Pause = 0.1
    least_pause: Pause = 0.2
    merge: Pause = 0.5
    pad: Pause = 0.04


@dataclass(frozen=True)
class FrameSettings:
    """All that decides a JFA system's frames. `name` is a module of `systems`."""

    name: str
    features: FeatureSettings | None = None
    cmllr_prior: float | None = None


@dataclass(frozen=True)
class JfaSettings:
    voices: Annotated[int, Interval(ge=1, le=1000)] | Literal["auto"] = "auto"
    channels: Annotated[int, Interval(ge=1, le=1000)] = 10
    channel_sets: Annotated[tuple[str, ...], MinLen(1), MaxLen(8)] = ("all",)
    diagonal: Annotated[float, Interval(ge=0, le=100)] = 4.0
    iterations: Count = 5
    cohort: Literal["all", "matched"] = "all"


@dataclass(frozen=True)
class AcousticSettings:
    components: Annotated[int, Interval(ge=1, le=256)] = 16
    max_frames: Annotated[int, Ge(1000)] = 600_000
    mllr_prior: Annotated[float, Gt(0)] = 300.0
    cmllr_prior: Annotated[float, Gt(0)] = 300.0


@dataclass(frozen=True)
class SvmSettings:
    cost: Annotated[float, Gt(0)] = 10.0
    nuisance: Annotated[int, Interval(ge=0, le=1000)] = 20
    ngrams: Annotated[int, Interval(ge=1, le=100_000)] = 9000


@dataclass(frozen=True)
class FusionSettings:
    side_information: bool = False
    snr_threshold: float = 15.0
    word_threshold: Count = 200
    regularisation: Annotated[float, Gt(0)] = 0.3
    combinations: Annotated[int, Interval(ge=0, le=4)] = 0


@dataclass(frozen=True)
class AugmentationSettings:
    copies: Annotated[int, Interval(ge=0, le=20)] = 0
    speeds: Annotated[tuple[Annotated[float, Interval(ge=0.5, le=2)], ...], MaxLen(20)] = ()
    rooms: Share = 0.4


@dataclass(frozen=True)
class Copy:
    """One of the random copies of the training speech."""

    speed: float
    number: int
    rooms: float


@dataclass(frozen=True)
class Degradation:
    """What is done to a source segment. `pool` keeps the noises of the three uses apart."""

    snr: Choices = None
    pool: Annotated[str, MinLen(1)] | None = None
    seconds: Choices = None

"""The schema of config.yaml, which explains each key."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from vtspeaker import settings

type Several[Item] = Annotated[
    list[Item], BeforeValidator(lambda v: v if isinstance(v, list) else [v])
]
Name = Annotated[str, Field(min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]*$")]
Snr = Annotated[float, Field(ge=-30, le=100)]
Seconds = Annotated[float, Field(ge=1)]
# Each i-vector system, and the one whose UBM and statistics it shares.
STATISTICS_OF = {"mvn": "mvn", "vts": "vts", "svts": "vts"}
EMBEDDINGS, SCORES = IMPORTED = ("embeddings", "scores")  # from another toolkit


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class KaldiFolders(Section):
    train: Several[Path] = []
    dev: Several[Path] = []
    eval: Several[Path] = []
    enrol: Several[Path] = []
    test: Several[Path] = []
    babble: Several[Path] = []


class Corpus(Section):
    kind: Literal["synthetic", "librispeech", "manifest", "kaldi"] = "synthetic"
    path: Path | None = None
    description: Name | None = None
    folders: KaldiFolders | None = None
    holdout: Annotated[float, Field(gt=0, lt=1)] | None = None


class Recordings(Section):
    train: Several[Path] = []
    enrol: Several[Path] = []
    test: Several[Path] = []


class Noise(Section):
    snrs: Several[Snr] = [20, 15, 8]
    training_snrs: Several[Snr] | None = None
    recordings: Recordings | None = None
    babble_streams: Annotated[int, Field(ge=1, le=100)] = 16


def _none_for(word: str) -> BeforeValidator:
    def convert(value: Any) -> Any:
        return [None if own == word else own for own in value] if isinstance(value, list) else value

    return BeforeValidator(convert)


type Choices[Item] = Item | Annotated[tuple[Item | None, ...], Field(min_length=1)] | None


class Recognition(Section):
    model: Annotated[str, Field(min_length=1)] = "openai/whisper-tiny.en"
    padding_seconds: Annotated[float, Field(ge=0, le=30)] = 2.0
    words: Several[Path] = []
    phones: Several[Path] = []


class Side(Section):
    snr: Annotated[Choices[Snr], _none_for("clean")] = None
    noise: Annotated[list[str], Field(min_length=1)] | str | None = None
    seconds: Annotated[Choices[Seconds], _none_for("whole")] = None

    @property
    def varies(self) -> bool:
        """Whether its segments draw their SNRs."""
        return isinstance(self.snr, tuple)

    @property
    def snrs(self) -> list[float]:
        """All that a segment may get."""
        choices = self.snr if isinstance(self.snr, tuple) else [self.snr]
        return [snr for snr in choices if snr is not None]


class Condition(Section):
    name: Name
    enrol: Side = Side()
    test: Side = Side()


class SystemSettings(Section):
    """The keys that a system may override, or a sweep may vary."""

    features: settings.FeatureSettings = settings.FeatureSettings()
    augmentation: settings.AugmentationSettings = settings.AugmentationSettings()
    ubm: settings.UbmSettings = settings.UbmSettings()
    vts: settings.VtsSettings = settings.VtsSettings()
    ivector: settings.IvectorSettings = settings.IvectorSettings()
    lda: settings.LdaSettings = settings.LdaSettings()
    plda: settings.PldaSettings = settings.PldaSettings()
    calibration: settings.CalibrationSettings = settings.CalibrationSettings()
    jfa: settings.JfaSettings = settings.JfaSettings()
    acoustic: settings.AcousticSettings = settings.AcousticSettings()
    svm: settings.SvmSettings = settings.SvmSettings()
    fusion: settings.FusionSettings = settings.FusionSettings()


class SystemEntry(Section):
    name: Name
    base: str
    overrides: dict[str, Any] = {}
    path: Several[Path] = []
    parts: Several[str] = []


def _entry(value: Any) -> Any:
    return {"name": value, "base": value} if isinstance(value, str) else value


class Config(SystemSettings):
    name: Name = "demo"
    seed: int = 0
    work_dir: Path = Path("work")
    corpus: Corpus = Corpus()
    synthetic: settings.SyntheticSettings = settings.SyntheticSettings()
    librispeech: settings.LibriSpeechSettings = settings.LibriSpeechSettings()
    trials: Path | None = None
    dev_trials: Path | None = None
    enrolments: Path | None = None
    model: Path | None = None
    noise: Noise = Noise()
    segmentation: settings.SegmentationSettings = settings.SegmentationSettings()
    recognition: Recognition = Recognition()
    conditions: Annotated[list[Condition], Field(min_length=1)] | None = None
    systems: Annotated[
        Several[Annotated[SystemEntry, BeforeValidator(_entry)]], Field(min_length=1)
    ] = [SystemEntry(name=base, base=base) for base in ("mvn", "vts")]
    backends: Annotated[Several[Literal["clean", "multistyle"]], Field(min_length=1)] = [
        "clean",
        "multistyle",
    ]
    comparisons: list[tuple[Name, Name]] = []
    sweep: dict[str, Any] | None = None

    @property
    def results(self) -> Path:
        return Path("results", self.name)

"""A saved system: an npz file of plain arrays with a JSON header (docs/saved-systems.md)."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from vtspeaker.arrays import Array
from vtspeaker.errors import InputError
from vtspeaker.settings import FrontEnd
from vtspeaker.storage.atomic import replacing

FORMAT_VERSION = 1
POOLED = "all"  # the one branch of a system that has no model for each sex
ARRAYS = (
    *("weights", "means", "covariances"),  # UBM
    *("matrix", "basis"),  # subspace
    *("centre", "projection", "mean", "between", "within"),  # back end
)


class Calibration(BaseModel):
    weights: tuple[float, float]  # slope and offset, to a natural log
    bounds: tuple[float, float]  # natural logs
    data: str
    speech_seconds: tuple[float, float]
    snr: tuple[float, float]
    enrolment_sizes: tuple[int, int]


class Header(BaseModel):
    system: str
    backend: str
    trained_on: str
    front_end: FrontEnd
    calibration: Calibration | None


@dataclass(frozen=True)
class SavedSystem:
    header: Header
    branches: dict[str, dict[str, Array]]
    training_audio: Array  # digests, so that it is never validated on its own training files


def save_system(path: Path, system: SavedSystem) -> None:
    arrays = {f"{b}.{name}": own[name] for b, own in system.branches.items() for name in ARRAYS}
    arrays["format_version"] = np.array(FORMAT_VERSION)
    arrays["header"] = np.array(system.header.model_dump_json())
    arrays["training_audio"] = system.training_audio
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load_system(path: Path) -> SavedSystem:
    try:
        with np.load(path, allow_pickle=False) as file:
            if (version := int(file["format_version"])) == FORMAT_VERSION:
                header = Header.model_validate(json.loads(file["header"].item()))
                names = [name.removesuffix(".matrix") for name in file if name.endswith(".matrix")]
                branches = {b: {name: file[f"{b}.{name}"] for name in ARRAYS} for b in names}
                return SavedSystem(header, branches, file["training_audio"])
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); correct the path") from None
    except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
        raise InputError(
            f"{path} is damaged, or is not a saved system; use a file from results/<name>/models"
        ) from None
    raise InputError(
        f"{path} has format version {version}, and this release reads {FORMAT_VERSION}; "
        "upgrade vtspeaker"
    )

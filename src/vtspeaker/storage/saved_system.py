"""A saved system: an npz file of plain arrays with a JSON header (docs/saved-systems.md)."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from vtspeaker.arrays import Array
from vtspeaker.backend.calibration import Calibration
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


class Header(BaseModel):
    system: str
    backend: str
    trained_on: str
    front_ends: list[FrontEnd]  # one for each part
    calibration: Calibration | None


@dataclass(frozen=True)
class SavedSystem:
    header: Header
    parts: list[dict[str, dict[str, Array]]]  # each one's arrays, by branch
    training_audio: Array  # digests, so that it is never validated on its own training files


def save_system(path: Path, system: SavedSystem) -> None:
    arrays = {
        f"{k}.{branch}.{name}": own[name]
        for k, part in enumerate(system.parts)
        for branch, own in part.items()
        for name in ARRAYS
    }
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
                branches = dict.fromkeys(name.split(".")[1] for name in file if "." in name)
                parts = [
                    {b: {name: file[f"{k}.{b}.{name}"] for name in ARRAYS} for b in branches}
                    for k in range(len(header.front_ends))
                ]
                return SavedSystem(header, parts, file["training_audio"])
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); correct the path") from None
    except EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile:
        raise InputError(
            f"{path} is damaged, or is not a saved system; use a file from results/<name>/models"
        ) from None
    raise InputError(
        f"{path} has format version {version}, and this release reads {FORMAT_VERSION}; "
        "upgrade vtspeaker"
    )

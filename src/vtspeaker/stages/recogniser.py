"""Fetch the speech recogniser, and convert it."""

from pathlib import Path

import numpy as np

from vtspeaker.errors import InputError
from vtspeaker.storage.records import write_records
from vtspeaker.words.whisper import converted


def run(output: Path, model: str) -> None:
    try:
        files = converted(model)
    except (OSError, ValueError) as error:
        raise InputError(
            f"recognition.model {model} cannot be loaded ({error}); give a Whisper model's name on "
            "Hugging Face, or its folder"
        ) from None
    write_records(output, [{name: np.frombuffer(data, np.uint8) for name, data in files.items()}])

"""The official LibriSpeech archives, checked and unpacked."""

import shutil
import tarfile
from pathlib import Path

import pooch

from vtspeaker.errors import InputError
from vtspeaker.storage.atomic import write_text


def download(url: str, md5: str, folder: Path, done: Path) -> None:
    """Unpack into `folder`, and create `done` when all of it is there."""
    archives = folder / f"{done.stem}.download"
    for leftover in archives.glob("tmp*"):
        leftover.unlink()
    try:
        archive = pooch.retrieve(url, f"md5:{md5}", "archive.tar.gz", archives, progressbar=True)
    except ValueError:
        raise InputError(f"{url} does not match its checksum; run again, or try a mirror") from None
    except OSError as error:
        if error.errno:
            raise
        raise InputError(
            f"{url} could not be downloaded ({error}); run again, set librispeech.url to a "
            "mirror, or set corpus.path to a copy"
        ) from None
    with tarfile.open(archive, "r|*") as members:
        members.extractall(folder, filter="data")
    write_text(done, md5)
    shutil.rmtree(archives)

"""Audio files, read as one channel at the project's rate, and refused unless whole."""

import re
import shlex
from pathlib import Path

import numpy as np
import soundfile
import soxr

from vtspeaker.arrays import Array
from vtspeaker.errors import InputError
from vtspeaker.signal.band import RATE

MAX_HOURS = 4
_BLOCK = 1 << 20
_LARGEST_SAMPLE = 1e10  # above the range of 32-bit integers stored as floats
_SHORT_CHUNK = re.compile(
    r"^\s*(?:data|SSND|Data Size|Riff size|riff)\s*: (\d+) \(should be (\d+)\)", re.M
)
# A writer that cannot seek declares a size just under 2 or 4 GiB.
_OPEN_ENDED = (range(0x7F000000, 0x80000400), range(0xFFFFFF00, 0x100000000))
_RESTORE = "copy it again from its source, or leave it out"


def _open(path: Path) -> tuple[soundfile.SoundFile, bytes]:
    try:
        with path.open("rb") as file:
            header = file.read(1024)
    except FileNotFoundError:
        raise InputError(f"{path} is missing; correct the path or restore the file") from None
    except OSError as error:
        raise InputError(f"{path} cannot be opened ({error.strerror}); correct the path") from None
    if not header:
        raise InputError(f"{path} is empty; {_RESTORE}")
    if header.startswith(b"NIST_1A") and b"shorten" in header:
        command = shlex.join(["sph2pipe", "-f", "wav", "-p", str(path), f"{path}.wav"])
        raise InputError(f"{path} is compressed with shorten; convert it with: {command}")
    try:
        return soundfile.SoundFile(path), header
    except soundfile.LibsndfileError, TypeError:  # TypeError: a .raw file, with no header
        remedy = "convert it to WAV, FLAC, Ogg, MP3 or SPHERE"
        raise InputError(f"{path} is damaged, or not in a known audio format; {remedy}") from None


def _ogg_is_whole(path: Path) -> bool:
    """Whether its last page is all there. Phones often leave out the end-of-stream mark."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - (1 << 17)))
        _, _, page = file.read().rpartition(b"OggS\0")
    if len(page) < 22:
        return False
    return len(page) >= 22 + page[21] + sum(page[22 : 22 + page[21]])


def _is_cut_short(sound: soundfile.SoundFile, header: bytes, frames: int) -> bool:
    if sound.format == "NIST":
        declared = re.search(rb"sample_count -i (\d+)", header)
        return declared is not None and frames < int(declared[1])
    if sound.format == "OGG":
        return not _ogg_is_whole(Path(sound.name))
    if sound.format == "MP3":
        with Path(sound.name).open("rb") as file:
            # Without one of these tags, the length is only the decoder's guess.
            tagged = re.search(rb"\0\0(Xing|Info|VBRI)", file.read(1 << 20))
        return tagged is not None and frames < sound.frames - 2 * 1152
    return frames < sound.frames or any(
        int(declared) > int(found) + 1 and not any(int(declared) in sizes for sizes in _OPEN_ENDED)
        for declared, found in _SHORT_CHUNK.findall(sound.extra_info)
    )


def _column(sound: soundfile.SoundFile, channel: int | None) -> int:
    if channel is None and sound.channels > 1:
        raise InputError(
            f"{sound.name} has {sound.channels} channels, which may be different people; "
            f"name the channel to use (1 to {sound.channels})"
        )
    if channel is not None and not 1 <= channel <= sound.channels:
        raise InputError(f"{sound.name} has no channel {channel}; use 1 to {sound.channels}")
    return (channel or 1) - 1


def read_audio(path: Path, channel: int | None = None, *, mix_down: bool = False) -> Array:
    """Float32 samples. Channels count from 1; only noise recordings are mixed down."""
    sound, header = _open(path)
    with sound:
        columns = slice(None) if mix_down else _column(sound, channel)
        unknown_length = sound.frames >= 2**62
        if sound.frames > MAX_HOURS * 3600 * sound.samplerate and not unknown_length:
            raise InputError(f"{path} is longer than the limit of {MAX_HOURS} hours; split it")
        resampler = soxr.ResampleStream(sound.samplerate, RATE, 1)
        # libsndfile returns wrong samples from an MP3 that is read in pieces.
        size = sound.frames if sound.format == "MP3" else min(_BLOCK, sound.frames)
        # libsndfile takes six times as long as NumPy to turn integers into floats.
        kind, unit = ("int16", 2**-15) if sound.subtype == "PCM_16" else ("float32", 1)
        parts, frames = [], 0
        try:
            while len(block := sound.read(size, kind, always_2d=True)[:, columns]):
                if not -_LARGEST_SAMPLE < block.min() <= block.max() < _LARGEST_SAMPLE:
                    raise InputError(f"{path} holds non-finite or huge samples; export it again")
                block = block * np.float32(unit)
                parts.append(resampler.resample_chunk(block.mean(axis=1) if mix_down else block))
                frames += len(block)
            whole = not _is_cut_short(sound, header, frames)
        except soundfile.LibsndfileError:
            whole = False
    if not whole:
        raise InputError(f"{path} is truncated or damaged; {_RESTORE}")
    if not frames:
        raise InputError(f"{path} is empty, or its header says so; {_RESTORE}")
    return np.concatenate([*parts, resampler.resample_chunk(np.empty(0, np.float32), last=True)])


def excerpt(samples: Array, start: float, end: float | None) -> Array:
    return samples[round(start * RATE) : None if end is None else round(end * RATE)]

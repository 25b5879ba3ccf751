"""Decoding every file once before any training, to find what is wrong with it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from vtspeaker.arrays import Array
from vtspeaker.corpus.segments import Findings, Piece, Segment
from vtspeaker.errors import InputError
from vtspeaker.parallel import stream
from vtspeaker.progress import progress
from vtspeaker.signal.audio import excerpt, read_audio
from vtspeaker.signal.band import HOP, LEAST_SECONDS, RATE, sounding
from vtspeaker.storage.atomic import file_digest, write_text

_OVERRUN = 0.5  # seconds by which an end time may pass the end of its file, as in Kaldi
_MIXED = 0  # the channel of a noise recording


class Facts(NamedTuple):
    problem: str = ""
    digest: str = ""
    seconds: float = 0.0
    sounding: float = 0.0


def seconds_of_sound(samples: Array) -> float:
    return float(sounding(samples).sum() * HOP / RATE)


def too_little_sound(seconds: float, sound: float) -> str:
    if seconds < LEAST_SECONDS:
        return f"is too short ({seconds:.2f} s, where the least is {LEAST_SECONDS} s)"
    return f"is silent ({sound:.2f} s of sound)" if sound < LEAST_SECONDS else ""


def _examine(pieces: list[Piece]) -> list[Facts]:
    """Pieces of one channel of one file."""
    path, channel = pieces[0].path, pieces[0].channel
    try:
        samples = read_audio(path, channel, mix_down=channel == _MIXED)
    except InputError as error:
        return [Facts(str(error))] * len(pieces)
    digest, length, facts = file_digest(path), len(samples) / RATE, []
    for piece in pieces:
        part = excerpt(samples, piece.start, piece.end)
        if piece.start >= length or (piece.end or 0) > length + _OVERRUN:
            facts.append(Facts(f"{path} ends at {length:.2f} s, too soon; correct start and end"))
        else:
            facts.append(Facts("", digest, len(part) / RATE, seconds_of_sound(part)))
    return facts


def _key(piece: Piece) -> str:
    """The change time moves with any write, even one that puts the modification time back."""
    try:
        status = piece.path.stat()
    except OSError, ValueError:
        return ""
    stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return f"{stamp} {piece.channel} {piece.start} {piece.end}"


class Inspector:
    """Remembers sound files in `cache`, so that a later run need only look at their times."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = cache
        self._remembered = json.loads(cache.read_text()) if cache and cache.exists() else {}
        self._facts: dict[Piece, Facts] = {}

    def inspect(self, pieces: Iterable[Piece]) -> dict[Piece, Facts]:
        keys = {piece: _key(piece) for piece in pieces if piece not in self._facts}
        unknown = defaultdict(list)
        for piece, key in keys.items():
            if key in self._remembered:
                self._facts[piece] = Facts(*self._remembered[key])
            else:
                unknown[piece.path, piece.channel].append(piece)
        results = progress(stream(_examine, unknown.values()), "checking audio", len(unknown))
        for facts, group in zip(results, unknown.values(), strict=True):
            for piece, found in zip(group, facts, strict=True):
                self._facts[piece] = found
                if not found.problem:
                    self._remembered[keys[piece]] = found
        if unknown and self._cache:
            write_text(self._cache, json.dumps(self._remembered))
        return self._facts

    def lengths(self, paths: Sequence[Path]) -> dict[Path, float]:
        facts = self.inspect(map(Piece, paths))
        return {path: facts[Piece(path)].seconds for path in paths}

    def noise(self, path: Path) -> Facts:
        facts = self.inspect([Piece(path, _MIXED)])[Piece(path, _MIXED)]
        if not facts.problem and (fault := too_little_sound(facts.seconds / 2, facts.sounding / 2)):
            return Facts(f"each half of {path} {fault}; use another recording")
        return facts

    def described(self, segments: Sequence[Segment], findings: Findings) -> list[Segment]:
        """With their lengths and contents."""
        known = self.inspect(piece for segment in segments for piece in segment.pieces)
        described = []
        for segment in segments:
            facts = [known[piece] for piece in segment.pieces]
            problems = [found.problem for found in facts if found.problem]
            seconds = sum(found.seconds for found in facts)
            if not problems and (
                fault := too_little_sound(seconds, sum(f.sounding for f in facts))
            ):
                problems = [f"{segment.pieces[0].path} {fault}; remove the segment"]
            findings.problems += [f"{segment.origin}: segment {segment.id}: {p}" for p in problems]
            parts = [
                (f"{found.digest or piece.path}:{piece.channel or 1}", piece.start, piece.end)
                for piece, found in zip(segment.pieces, facts, strict=True)
            ]
            described.append(
                replace(segment, seconds=seconds, source=parts[0][0], content=str(parts))
            )
        return described

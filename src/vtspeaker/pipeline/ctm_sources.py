"""Users' CTM files, matched with the segments: transcripts, and the word times of interviews."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from vtspeaker.corpus.ctm import Ctm, Entry, read_ctm
from vtspeaker.corpus.segments import Segment, some
from vtspeaker.errors import InputError
from vtspeaker.pipeline.exchange import folder_name, kaldi_ids
from vtspeaker.pipeline.experiment import Experiment
from vtspeaker.pipeline.jobs import Job
from vtspeaker.pipeline.versions import Version
from vtspeaker.signal.band import HOP, RATE
from vtspeaker.storage.atomic import file_digest
from vtspeaker.storage.records import fields_of
from vtspeaker.words.phones import PHONES
from vtspeaker.words.timed import Timed, spoken_words

_SLACK_SECONDS = 1.0


def _phones(label: str) -> list[str]:
    """Without a stress digit, or Kaldi's mark of the place in the word."""
    phone = re.sub(r"[012]?(_[BIES])?$", "", label.upper(), count=1)
    if phone in PHONES:
        return [phone]
    if phone in ("SIL", "SP", "SPN", "NSN") or not phone[:1].isalnum():
        return []
    raise InputError(f"{label} is not a phone of the CMU dictionary; map it to one, or to SIL")


def _timed(entries: Sequence[Entry], offset: float, seconds: float) -> Timed:
    """Those of a recording's entries that lie mostly within a stretch of it."""

    def frame(time: float) -> int:
        return round(min(max(time - offset, 0), seconds) * RATE / HOP)

    inside = (e for e in entries if 0 <= (e.start + e.end) / 2 - offset < seconds)
    return Timed.of([(label, frame(e.start), frame(e.end)) for e in inside for label in e.labels])


class GivenTranscripts:
    """The words or the phones of every version, in place of recognition or alignment."""

    def __init__(self, experiment: Experiment, kind: str, paths: list[Path]) -> None:
        self.experiment, self.kind, self.paths = experiment, kind, paths
        if missing := [path for path in paths if not path.is_file()]:
            raise InputError(f"{missing[0]} is missing; correct recognition.{kind}")
        self._content = [file_digest(path) for path in paths]
        self.job = cache(self._plan)

    @cached_property
    def _ctm(self) -> Ctm:
        return read_ctm(self.paths, spoken_words if self.kind == "words" else _phones)

    def _find(self, segment: Segment, exported: str, as_it_is: bool) -> Timed | None:
        names = [exported]
        if as_it_is and len(segment.pieces) == 1:
            piece = segment.pieces[0]
            channels = self._ctm.get(piece.path.stem) or self._ctm.get(piece.path.name, {})
            if entries := channels.get(piece.channel or 1):
                return _timed(entries, piece.start, segment.seconds)
        names += [segment.id] if as_it_is else []
        if not (name := next((name for name in names if name in self._ctm), None)):
            return None
        if len(self._ctm[name]) > 1:
            raise InputError(f"recognition.{self.kind} gives {name} several channels; keep one")
        (entries,) = self._ctm[name].values()
        longest = segment.seconds * (1 if as_it_is else 2)  # a copy may be at half speed
        if entries[-1].end > longest + _SLACK_SECONDS:
            raise InputError(
                f"recognition.{self.kind} runs to {entries[-1].end:g} s in {name}, past its end; "
                "give seconds from the start of the segment"
            )
        return _timed(entries, 0, longest)

    def _plan(self, version: Version) -> Job:
        folder, segments = folder_name(self.experiment, version), self.experiment.versions[version]
        exported = [kaldi_ids(segment, folder)[1] for segment in segments]

        def records() -> Iterator[dict[str, Any]]:
            missing = []
            for segment, name in zip(segments, exported, strict=True):
                if timed := self._find(segment, name, version == Version(version.split)):
                    yield {"id": segment.id} | fields_of(timed)
                else:
                    missing.append(segment.id)
            if missing:
                raise InputError(
                    f"recognition.{self.kind} has no line for {some(missing, 3)} in {folder}; "
                    "transcribe that folder of `snakemake export`, and give a silent segment one "
                    "line with the label [silence]"
                )

        identity = [self.kind, self._content, exported, [s.pieces for s in segments]]
        return self.experiment.workspace.source(__name__, identity, records)


class Interviews:
    """The word times that a manifest's columns own_words and other_words point to."""

    def __init__(self) -> None:
        self._entries = cache(self._read)

    @staticmethod
    def _read(path: Path) -> list[Entry]:
        channels = [
            own
            for recording in read_ctm([path], spoken_words).values()
            for own in recording.values()
        ]
        if len(channels) > 1:
            raise InputError(f"{path} holds several recordings or channels; give each its own file")
        return channels[0] if channels else []

    def spans(self, segment: Segment, version: Version) -> list[list[list[int]] | None]:
        """Of this channel's words, then the other's, in frames of the segment."""
        stretch = segment.pieces[0].start, segment.seconds
        if version.copy:
            raise InputError("augmentation would lose the times of other_words; use one of them")
        return [
            _timed(self._entries(path), *stretch).spans.tolist() if path else None
            for path in (segment.own_words, segment.other_words)
        ]

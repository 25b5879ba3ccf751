"""I-vectors for all of a manifest."""

import os
from functools import lru_cache
from pathlib import Path

from vtspeaker.arrays import Array
from vtspeaker.corpus.inspection import Inspector
from vtspeaker.corpus.kaldi import read_kaldi
from vtspeaker.corpus.manifest import read_manifest
from vtspeaker.corpus.segments import Findings, Segment
from vtspeaker.corpus.splits import check_ids, grouped, with_sexes
from vtspeaker.errors import InputError, refuse
from vtspeaker.parallel import stream, workers
from vtspeaker.progress import progress
from vtspeaker.recogniser import THREADS, Recogniser
from vtspeaker.signal.audio import excerpt, read_audio
from vtspeaker.systems.method import Statistics


def extract_corpus(recogniser: Recogniser, corpus: str | os.PathLike[str]) -> dict[str, Array]:
    """By id, in the order of a manifest (which needs only id and path) or of a Kaldi folder."""
    path, findings = Path(corpus), Findings()
    if path.is_dir():
        segments = read_kaldi(path, "eval", "", findings)
    else:
        segments = read_manifest(path, ["id", "path"], findings)
    if not segments and not findings.problems:
        raise InputError(f"{path} lists no segments")
    segments = with_sexes(segments) if all(segment.speaker for segment in segments) else segments
    read = lru_cache(THREADS)(read_audio)
    vectors: dict[str, Array] = {}

    def collect(segment: Segment) -> list[Statistics]:
        (piece,) = segment.pieces
        samples = excerpt(read(piece.path, piece.channel), piece.start, piece.end)
        return recogniser.collect(samples, segment.sex)

    with workers(THREADS):
        Inspector().described(segments, findings)
        check_ids(segments, findings)
        refuse(str(path), findings.problems)
        for branch, own in grouped(
            segments, lambda segment: recogniser.branch(segment.sex)
        ).items():
            own.sort(key=lambda segment: (segment.pieces[0].path, segment.pieces[0].channel or 0))
            statistics = progress(stream(collect, own), "segments", len(own))
            names = (segment.id for segment in own)
            vectors |= dict(zip(names, recogniser.vectors(statistics, branch), strict=True))
    return {segment.id: vectors[segment.id] for segment in segments}

"""Extract a shard's i-vectors."""

from pathlib import Path

from vtspeaker.models.subspace import Subspace
from vtspeaker.progress import progress
from vtspeaker.settings import FrontEnd
from vtspeaker.storage.records import build, read_record, read_records, write_records
from vtspeaker.systems.extractor import ivectors
from vtspeaker.systems.method import build_method


def run(output: Path, statistics: Path, ubm: Path, subspace: Path, front_end: FrontEnd) -> None:
    method, model = (
        build_method(front_end, read_record(ubm)),
        build(Subspace, read_record(subspace)),
    )
    labels = [{"id": r["id"], "quality": r["quality"]} for r in read_records(statistics)]
    vectors = progress(ivectors(method, model, read_records(statistics)), "segment", len(labels))
    write_records(output, (own | {"vector": v} for v, own in zip(vectors, labels, strict=True)))

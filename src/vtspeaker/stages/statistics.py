"""Collect a shard's sufficient statistics."""

from pathlib import Path

from vtspeaker.features.analysis import Analysis
from vtspeaker.progress import progress
from vtspeaker.settings import FrontEnd
from vtspeaker.storage.records import build, read_record, records_named, write_records
from vtspeaker.systems.method import build_method


def run(output: Path, features: Path, ids: list[str], ubm: Path, front_end: FrontEnd) -> None:
    method = build_method(front_end, read_record(ubm))
    write_records(
        output,
        (
            {"id": r["id"], "quality": r["quality"]} | method.collect(build(Analysis, r))
            for r in progress(records_named(ids, features), "segment", len(ids))
        ),
    )

"""Make a shard of synthetic speech."""

from pathlib import Path

from vtspeaker.progress import progress
from vtspeaker.signal.synthesis import synthesise
from vtspeaker.storage.records import write_records


def run(output: Path, segments: list[tuple[str, str, str, str]], seconds: float, seed: int) -> None:
    write_records(
        output,
        (
            {"id": name, "samples": synthesise(speaker, sex, session, seconds, seed)}
            for name, speaker, sex, session in progress(segments, "segment")
        ),
    )

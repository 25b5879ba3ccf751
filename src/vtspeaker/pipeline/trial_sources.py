"""A split's trials, made once and kept in the work folder."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from vtspeaker.config.schema import Config
from vtspeaker.corpus.segments import Findings, Segment
from vtspeaker.corpus.trial_lists import listed_trials
from vtspeaker.corpus.trials import check_trials, pair_segments
from vtspeaker.errors import InputError, refuse
from vtspeaker.pipeline.jobs import Job, Workspace
from vtspeaker.storage.atomic import file_digest
from vtspeaker.storage.records import fields_of, read_record


def trials_source(
    config: Config,
    segments: Sequence[Segment],
    listing: Path | None,
    workspace: Workspace,
    findings: Findings,
) -> Job:
    split = segments[0].split

    def records() -> Iterator[dict[str, Any]]:
        own = Findings()
        if listing:
            trials = listed_trials(listing, config.enrolments, segments)
        else:
            trials = pair_segments(segments, split, own)
        check_trials(trials, split, own)
        refuse(f"the {split} split", own.problems)
        yield fields_of(trials) | {"notes": json.dumps(own.notes)}

    files = [path for path in (listing, config.enrolments) if listing and path]
    if missing := [path for path in files if not path.is_file()]:
        raise InputError(f"{missing[0]} is missing; correct the path in the config")
    rows = [
        [s.id, s.speaker, s.role, s.pieces if listing else [s.session, s.sex, s.source]]
        for s in segments
    ]
    job = workspace.source(__name__, [split, rows, [file_digest(path) for path in files]], records)
    findings.notes += json.loads(read_record(job.output)["notes"].item())
    return job

"""Trials: which enrolments meet which tests, and the pairing that is used when no list is given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from vtspeaker.arrays import Array
from vtspeaker.corpus.segments import Findings, Segment, some
from vtspeaker.errors import InputError
from vtspeaker.parallel import slices

MAX_TRIALS = 50_000_000
ALL_TRIALS = "all"


@dataclass(frozen=True)
class Trials:
    segments: Array  # ids
    speakers: Array  # of each segment, numbered from 0
    models: Array  # names of the enrolments
    members: Array  # their segments, one enrolment after another
    starts: Array  # (n_models + 1,), into `members`
    enrol: Array  # (n_trials,), into `models`
    test: Array  # (n_trials,), into `segments`
    labels: Array  # of the list's own conditions; the first is ALL_TRIALS
    labelled: Array  # (n_labels, ceil(n_trials / 8)), packed bits

    @property
    def enrolments(self) -> list[Array]:
        return np.split(self.members, self.starts[1:-1])

    @property
    def enrol_segments(self) -> Array:
        """The first segment of each trial's enrolment."""
        return self.members[self.starts[:-1]][self.enrol]

    @property
    def sides(self) -> tuple[Array, Array]:
        """The two speakers of each trial."""
        return self.speakers[self.enrol_segments], self.speakers[self.test]

    @property
    def targets(self) -> Array:
        return np.equal(*self.sides)

    def subset(self, label: int) -> Array:
        return np.unpackbits(self.labelled[label], count=len(self.enrol)).view(bool)

    @property
    def groups(self) -> dict[str, Array]:
        """Each trial under the first of the list's conditions that has it, or else under all."""
        left, groups = np.ones(len(self.enrol), bool), {}
        for label in [*range(1, len(self.labels)), 0]:
            if (own := left & self.subset(label)).any():
                groups[str(self.labels[label])], left = own, left & ~own
        return groups

    def finite(self, scores: Array) -> Array:
        if not np.isfinite(scores).all():
            trial = int(np.isfinite(scores).argmin())
            names = self.models[self.enrol[trial]], self.segments[self.test[trial]]
            raise ArithmeticError(f"trial {' '.join(names)} got no finite score")
        return scores


def codes(values: Sequence[object]) -> Array:
    return pd.factorize(np.fromiter(values, object, len(values)), sort=True)[0].astype(np.int32)


def _note_gaps(segments: Sequence[Segment], split: str, findings: Findings) -> None:
    if not any(segment.session for segment in segments):
        findings.notes.append(
            f"The {split} split has no sessions to tell apart, so each file counts as one. If "
            "files share a session, the error rates are too low."
        )
    elif blank := [segment.id for segment in segments if not segment.session]:
        findings.problems.append(
            f"{split} segments {some(blank)} have no session, though others do; fill it in, so "
            "that one session is not taken for two"
        )
    if not any(segment.sex for segment in segments):
        findings.notes.append(f"The {split} split gives no sexes, so trials mix them.")
    elif blank := sorted({segment.speaker for segment in segments if not segment.sex}):
        findings.problems.append(
            f"{split} speakers {some(blank)} have no sex, though others do; fill it in, as "
            "trials pair segments of the same sex"
        )


def pair_segments(segments: Sequence[Segment], split: str, findings: Findings) -> Trials:
    """Each unordered pair of the same sex, unless it lies within one session or one recording."""
    _note_gaps(segments, split, findings)
    speakers, sources = codes([s.speaker for s in segments]), codes([s.source for s in segments])
    sessions = codes([(s.speaker, s.session or s.source) for s in segments])
    sexes = np.array([segment.sex for segment in segments])
    roles = np.array([segment.role for segment in segments])
    groups = [
        [np.flatnonzero((sexes == sex) & (roles != other)) for other in ("questioned", "known")]
        for sex in np.unique(sexes)
    ]
    most = sum(len(e) * len(t) - len(np.intersect1d(e, t)) ** 2 // 2 for e, t in groups)
    if most > MAX_TRIALS:
        raise InputError(
            f"pairing the {len(segments):,} {split} segments gives about {most:,} trials, and the "
            f"limit is {MAX_TRIALS:,}; give a trial list, or fewer segments"
        )
    pairs = [np.empty((2, 0), np.int32)]
    for enrols, tests in groups:
        for rows in slices(len(enrols), 1 + 4_000_000 // (1 + len(tests))):
            e, t = enrols[rows, None], tests[None]
            repeated = (roles[e] == "") & (roles[t] == "") & (e >= t)
            row, column = np.nonzero(
                ~repeated & (sessions[e] != sessions[t]) & (sources[e] != sources[t])
            )
            pairs.append(np.array([enrols[rows][row], tests[column]], np.int32))
    enrol, test = np.hstack(pairs)
    members, enrol = np.unique(enrol, return_inverse=True)
    ids = np.array([segment.id for segment in segments])
    everything = np.packbits(np.ones((1, len(test)), bool), axis=1)
    starts, labels = np.arange(len(members) + 1), np.array([ALL_TRIALS])
    enrol = enrol.astype(np.int32)
    return Trials(ids, speakers, ids[members], members, starts, enrol, test, labels, everything)


def check_trials(trials: Trials, split: str, findings: Findings) -> None:
    targets = trials.targets
    for index, label in enumerate(trials.labels):
        chosen = targets[trials.subset(index)]
        subject = f"condition {label} of the {split} split" if index else f"the {split} split"
        if not chosen.any():
            findings.problems.append(
                f"{subject} has no target trials; it needs a speaker with two sessions in "
                "different files (one known and one questioned, if there are roles)"
            )
        if chosen.all():
            findings.problems.append(
                f"{subject} has no non-target trials; it needs two speakers of the same sex"
            )

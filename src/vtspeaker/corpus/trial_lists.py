"""A user's trial list, matched with the corpus."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from vtspeaker.arrays import Array
from vtspeaker.corpus.manifest import CHANNELS
from vtspeaker.corpus.segments import Segment, some
from vtspeaker.corpus.text import keyword, numbered_lines
from vtspeaker.corpus.trial_files import Key, distinct_trials, listed, read_key
from vtspeaker.corpus.trials import ALL_TRIALS, Trials, codes
from vtspeaker.errors import refuse

_EXTENSION = re.compile(r"\.(wav|flac|sph|ogg|opus|mp3|m4a)$", re.I)


class _Names:
    """Lists name a segment by its id, or by the end of its file's path and a side."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.by_id = {segment.id: index for index, segment in enumerate(segments)}
        self.by_file: dict[str, list[int]] = defaultdict(list)
        for index, segment in enumerate(segments):
            if len(segment.pieces) == 1:
                parts = _EXTENSION.sub("", segment.pieces[0].path.as_posix()).split("/")
                for depth in range(1, min(len(parts), 4) + 1):
                    self.by_file["/".join(parts[-depth:])].append(index)

    def find(self, name: str, side: str = "") -> int:
        """-1 unless exactly one segment fits."""
        if not side and name in self.by_id:
            return self.by_id[name]
        if sided := re.fullmatch(r"(.+):([ab])", name, re.I):
            name, side = sided.groups()
        bare = _EXTENSION.sub("", name)
        for spelling in (
            f"{bare}{joint}{s}" for joint in "_-:" for s in (side.lower(), side.upper())
        ):
            if side and spelling in self.by_id:
                return self.by_id[spelling]
        by_id = [self.by_id[n] for n in (name, bare, bare.replace("/", "-")) if n in self.by_id]
        for candidates in (by_id[:1], self.by_file.get(bare, [])):
            fits = [index for index in candidates if self._on_side(index, side)]
            if len(fits) == 1:
                return fits[0]
        return -1

    def _on_side(self, index: int, side: str) -> bool:
        channels = {piece.channel for piece in self.segments[index].pieces} - {None}
        return not side or channels <= {CHANNELS.get(side.lower(), side.isdecimal() and int(side))}


def _read_enrolments(path: Path, names: _Names, problems: list[str]) -> dict[str, list[int]]:
    """Lines of `model segment...`, as in Kaldi's spk2utt and NIST's enrolment tables."""
    models: dict[str, list[int]] = defaultdict(list)
    for place, line in numbered_lines(path):
        separator = next((s for s in "\t;," if s in line), None)
        cells = [cell for cell in (c.strip().strip('"') for c in line.split(separator)) if cell]
        if not cells or cells[0][0] == "#":
            continue
        model, *members = cells
        if keyword(model) in ("model", "modelid") and not models:
            continue
        side = members.pop() if len(members) == 2 and members[1].lower() in ("a", "b") else ""
        if not members:
            problems.append(f"{place}: write it as `model segment segment ...`")
        for member in members:
            if (index := names.find(member, side)) < 0:
                problems.append(f"{place}: {member} is not one segment of this split; correct it")
            elif index not in models[model]:
                models[model].append(index)
    return models


def _test_segments(key: Key, names: _Names) -> Array:
    tests = key.frame["test"].cat
    sides = key.frame["side"].cat if "side" in key.frame else None
    count = len(sides.categories) if sides else 1
    rows, used = pd.factorize(
        tests.codes.to_numpy(np.int64) * count + (sides.codes if sides else 0)
    )
    ids, letters = list(tests.categories), list(sides.categories) if sides else [""]
    return np.array([names.find(ids[k // count], letters[k % count]) for k in used], np.int32)[rows]


def _same_people(speakers: Array, *links: tuple[Array, Array]) -> Array:
    """Join speaker labels that the list ties together, as Kaldi leaves tests unlabelled."""
    left, right = (speakers[np.concatenate(ends)] for ends in zip(*links, strict=True))
    graph = coo_array((np.ones(len(left)), (left, right)), (speakers.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1][speakers].astype(np.int32)


def listed_trials(path: Path, enrolments: Path | None, segments: Sequence[Segment]) -> Trials:
    key, names = read_key(path), _Names(segments)
    problems: list[str] = []
    declared = _read_enrolments(enrolments, names, problems) if enrolments else {}
    test = _test_segments(key, names)
    tested, by_speaker = set(np.unique(test).tolist()), defaultdict(list)
    for index, segment in enumerate(segments):
        untested = segment.role == "known" or (not segment.role and index not in tested)
        if untested and not enrolments:
            by_speaker[segment.speaker].append(index)
    enrol, used = pd.factorize(key.frame["enrol"])
    models = [str(name) for name in used]
    members = [
        declared.get(name) or ([k] if (k := names.find(name)) >= 0 else by_speaker[name])
        for name in models
    ]
    sizes = np.array([len(own) for own in members])
    for side, unknown in (("enrol", sizes[enrol] == 0), ("test", test < 0)):
        fault = f"has no segment (or several) for its {side} id in this split; add or correct it"
        problems += listed(path, key.frame[unknown].drop_duplicates(side), fault)
    if ALL_TRIALS in key.conditions:
        problems.append(f"{path}: the condition name {ALL_TRIALS} is taken; choose another")
    refuse(str(path), problems)

    first, conditions = distinct_trials(key, enrol.astype(np.int64) * len(segments) + test)
    frame, enrol, test = key.frame.iloc[first], enrol[first].astype(np.int32), test[first]
    flat, heads = np.concatenate(members), np.array([own[0] for own in members])
    targets, labelled = frame["target"].to_numpy(), codes([s.speaker for s in segments])
    links = [(np.repeat(heads, sizes), flat), (heads[enrol[targets]], test[targets])]
    trials = Trials(
        np.array([segment.id for segment in segments]),
        _same_people(labelled, *links),
        np.array(models),
        flat,
        np.concatenate([[0], np.cumsum(sizes)]),
        enrol,
        test,
        np.array([ALL_TRIALS, *conditions]),
        np.packbits([np.ones(len(test), bool), *conditions.values()], axis=1),
    )
    if (contradicted := trials.targets != targets).any():
        doubtful = targets & (labelled[heads[enrol]] != labelled[test])
        doubtful &= np.isin(trials.sides[0], trials.sides[0][contradicted])
        fault = "is nontarget, but the speaker labels and target trials make it one person"
        hint = some([str(line) for line in frame.index[doubtful]])
        remedy = f"; check it and the target trials on lines {hint}" if hint else "; correct it"
        refuse(str(path), listed(path, frame[contradicted], fault + remedy))
    return trials

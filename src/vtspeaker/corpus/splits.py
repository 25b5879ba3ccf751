"""Checks across a corpus's segments, and dividing its speakers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from vtspeaker.arrays import seeded
from vtspeaker.corpus.segments import Findings, Segment, some

POOLS = ("train", "enrol", "test")
_SECONDS_PER_TALKER = 300


def grouped(segments: Iterable[Segment], by: Callable[[Segment], str]) -> dict[str, list[Segment]]:
    groups = defaultdict(list)
    for segment in segments:
        groups[by(segment)].append(segment)
    return dict(sorted(groups.items()))


def by_speaker(segments: Iterable[Segment]) -> dict[str, list[Segment]]:
    return grouped(segments, lambda segment: segment.speaker)


def check_ids(segments: Sequence[Segment], findings: Findings) -> None:
    for name, same in grouped(segments, lambda segment: segment.id).items():
        if len(same) > 1:
            places = some([segment.origin for segment in same])
            findings.problems.append(f"duplicate id {name} ({places}); give each its own")


def check_segments(segments: Sequence[Segment], listed: set[str], findings: Findings) -> None:
    """In the `listed` splits a trial list says who is who, so one recording may have two names."""
    check_ids(segments, findings)
    report = findings.problems.append
    for spellings in grouped(segments, lambda segment: segment.speaker.casefold()).values():
        if len(names := by_speaker(spellings)) > 1:
            places = some([f"{name} ({own[0].origin})" for name, own in names.items()])
            report(f"speakers {places} differ only in case; spell them alike, or rename one")
    for speaker, own in by_speaker(segments).items():
        if len(splits := grouped(own, lambda segment: segment.split)) > 1:
            places = " and ".join(f"{split} ({s[0].origin})" for split, s in splits.items())
            report(f"speaker {speaker} is in more than one split: {places}; keep them in one")
        if len({segment.sex for segment in own} - {""}) > 1:
            report(f"speaker {speaker} ({own[0].origin}) is given both sexes; correct it")
    for same in grouped(segments, lambda segment: segment.content).values():
        if len({s.split if s.split in listed else (s.speaker,) for s in same}) > 1:
            places = some([f"{segment.id} ({segment.origin})" for segment in same])
            report(f"segments {places} are the same audio under different speakers; correct one")


def with_sexes(segments: Sequence[Segment]) -> list[Segment]:
    """A speaker's sex need be given only once."""
    sexes = {segment.speaker: segment.sex for segment in segments if segment.sex}
    return [s if s.sex else replace(s, sex=sexes.get(s.speaker, "")) for s in segments]


def _moved(segments: Iterable[Segment], speakers: set[str], split: str) -> list[Segment]:
    return [replace(s, split=split) if s.speaker in speakers else s for s in segments]


def hold_out(segments: Sequence[Segment], share: float, seed: int) -> list[Segment]:
    """Evaluate on a share of each sex's training speakers who have several sessions."""
    held: set[str] = set()
    training = [segment for segment in segments if segment.split == "train"]
    for sex, same in grouped(training, lambda segment: segment.sex).items():
        able = [
            speaker
            for speaker, own in by_speaker(same).items()
            if len({segment.session or segment.source for segment in own}) > 1
        ]
        shuffled = seeded(seed, "hold out", sex).permutation(len(able))
        held |= {able[index] for index in shuffled[: round(share * len(able))]}
    return _moved((s for s in segments if s.split in ("train", "babble")), held, "eval")


def reserve_babble(segments: Sequence[Segment]) -> list[Segment]:
    """A tenth of the training speakers, those with the fewest segments."""
    speakers = by_speaker(segment for segment in segments if segment.split == "train")
    count = min(max(len(POOLS), len(speakers) // 10), 48)
    return _moved(segments, set(sorted(speakers, key=lambda s: len(speakers[s]))[:count]), "babble")


def babble_talkers(segments: Sequence[Segment], pool: str, streams: int) -> list[list[Segment]]:
    """The pool's share of the speakers, with some minutes of each."""
    speakers = sorted(by_speaker(segments).values(), key=lambda own: own[0].sex)
    talkers = []
    for own in speakers[POOLS.index(pool) :: len(POOLS)][:streams]:
        talkers.append([own[0]])
        for segment in own[1:]:
            if sum(taken.seconds for taken in talkers[-1]) < _SECONDS_PER_TALKER:
                talkers[-1].append(segment)
    return talkers

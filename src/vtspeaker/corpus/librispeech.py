"""LibriSpeech (Panayotov, Chen, Povey and Khudanpur; CC BY 4.0) as a speaker corpus."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from vtspeaker.corpus.segments import Findings, Piece, Segment, some
from vtspeaker.corpus.text import numbered_lines
from vtspeaker.errors import InputError
from vtspeaker.settings import LibriSpeechSettings


def _sexes(root: Path) -> dict[str, str]:
    rows = (line.split("|") for _, line in numbered_lines(root / "SPEAKERS.TXT") if line[0] != ";")
    return {row[0].strip(): row[1].strip().lower() for row in rows if len(row) > 1}


def _utterances(chapter: Path, findings: Findings) -> dict[Path, str]:
    """With their texts. Those that only the transcript lists too, so that a loss is noticed."""
    texts = {path.name: "" for path in chapter.glob("[!.]*.flac")}
    for transcript in chapter.glob("[!.]*.trans.txt"):
        lines = (line.split() for _, line in numbered_lines(transcript))
        texts |= {f"{name}.flac": " ".join(words) for name, *words in lines}
    if not texts:
        findings.problems.append(f"{chapter} holds no FLAC files; unpack the archive again")
    return {chapter / name: texts[name] for name in sorted(texts)}


def _join(files: list[Path], seconds: dict[Path, float], least: float) -> list[list[Path]]:
    groups: list[list[Path]] = []
    length = least
    for file in files:
        if length >= least:
            groups.append([])
            length = 0
        groups[-1].append(file)
        length += seconds[file]
    if length < least and len(groups) > 1:
        remainder = groups.pop()
        groups[-1] += remainder
    return groups


def read_librispeech(
    path: Path,
    settings: LibriSpeechSettings,
    measure: Callable[[Sequence[Path]], dict[Path, float]],
    findings: Findings,
) -> list[Segment]:
    """A chapter is a session. Evaluation speakers with only one make the babble."""
    root = path / "LibriSpeech" if (path / "LibriSpeech").is_dir() else path
    subsets = dict.fromkeys(settings.train, "train") | dict.fromkeys(settings.eval, "eval")
    if missing := [subset for subset in subsets if not (root / subset).is_dir()]:
        raise InputError(
            f"{root} has no folder {some(missing)}; point corpus.path at the LibriSpeech folder, "
            "or set it to null to download the corpus"
        )
    chapters: dict[tuple[str, str], dict[str, dict[Path, str]]] = defaultdict(dict)
    for subset, split in subsets.items():
        for chapter in sorted((root / subset).glob("[0-9]*/[0-9]*/")):
            chapters[chapter.parent.name, split][chapter.name] = _utterances(chapter, findings)
    seconds = measure([f for own in chapters.values() for files in own.values() for f in files])
    sexes, segments = _sexes(root), []
    for (speaker, split), own in chapters.items():
        if speaker in settings.babble_speakers or (split == "eval" and len(own) == 1):
            split = "babble"
        for session, texts in own.items():
            groups = _join(list(texts), seconds, settings.segment_seconds)
            most = None if split == "babble" else settings.segments_per_chapter
            for index, group in enumerate(groups[:most]):
                if sum(seconds[file] for file in group) < settings.shortest_seconds:
                    continue
                name, pieces = f"{speaker}-{session}-{index}", tuple(map(Piece, group))
                labels = root.name, session, sexes.get(speaker, "")
                text = " ".join(texts[f] for f in group) if all(map(texts.get, group)) else ""
                segments.append(Segment(name, speaker, split, pieces, *labels, text=text))
    return segments

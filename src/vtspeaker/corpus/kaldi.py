"""Kaldi data folders. A command found in one is read as text and never run."""

import re
from pathlib import Path

from vtspeaker.corpus.manifest import SEXES, channel_number, choose, span
from vtspeaker.corpus.segments import Findings, Piece, Segment
from vtspeaker.corpus.text import numbered_lines
from vtspeaker.errors import InputError

_SPH2PIPE = re.compile(
    r"(?:\S*/)?sph2pipe(?:\s+(?:-f\s*(?:wav|rif)|-p|-c\s*(?P<channel>\d)))*"
    r"""\s+(?P<file>"[^"]+"|'[^']+'|[^\s|;&<>$`-][^\s|;&<>$`]*)\s*\|"""
)
Entries = dict[str, tuple[str, str]]  # key: (the rest of the line, its place)


def read_entries(path: Path, findings: Findings) -> Entries:
    entries: Entries = {}
    for place, line in numbered_lines(path):
        key, *rest = line.split(maxsplit=1)
        if key == "#":
            continue
        if not rest:
            findings.problems.append(f"{place}: {key} stands alone; add its value after a space")
        elif key in entries:
            findings.problems.append(f"{place}: duplicate id {key}; give each line its own")
        else:
            entries[key] = rest[0], place
    return entries


def locate(name: str, folder: Path) -> Path:
    """Kaldi's relative paths start in the recipe's folder, which is most often above the data."""
    bases = [Path(), folder, *folder.absolute().parents[:3]]
    found = {(base / name).resolve(): base / name for base in bases if (base / name).is_file()}
    if len(found) > 1:
        raise InputError(f"{name} could be {' or '.join(map(str, found))}; make the path absolute")
    return next(iter(found.values()), Path(name))


def _recording(entry: str, folder: Path) -> tuple[Path, int | None]:
    if not entry.endswith("|"):
        return Path(entry) if entry.startswith("/") else locate(entry, folder), None
    command = _SPH2PIPE.fullmatch(entry)
    if command is None:
        raise InputError(
            "this is a command, and commands in data files are never run; write its output to a "
            "WAV or FLAC file and list that (`sph2pipe -f wav -p -c N FILE |` is understood)"
        )
    return locate(command["file"].strip("\"'"), folder), channel_number(command["channel"] or "")


def _one_word(value: str, place: str) -> str:
    if len(value.split()) > 1:
        raise InputError(f"{place} has more than two fields; remove the rest")
    return value


def read_kaldi(folder: Path, split: str, role: str, findings: Findings) -> list[Segment]:
    recordings = read_entries(folder / "wav.scp", findings)
    speakers = read_entries(folder / "utt2spk", findings)
    sexes = (
        read_entries(folder / "spk2gender", findings) if (folder / "spk2gender").exists() else {}
    )
    cut = (folder / "segments").exists()
    utterances = read_entries(folder / "segments", findings) if cut else recordings
    for name in sorted(speakers.keys() - utterances.keys()):
        listing = "segments" if cut else "wav.scp"
        findings.problems.append(f"{speakers[name][1]}: {name} is not in {listing}; add it there")
    segments = []
    for name, (rest, place) in utterances.items():
        try:
            fields = rest.split() if cut else [name, "", ""]
            if len(fields) not in (3, 4):
                raise InputError("write it as `segment recording start end`")
            times = span(fields[1], "" if re.fullmatch(r"-1(\.0*)?", fields[2]) else fields[2])
            if fields[0] not in recordings:
                raise InputError(f"recording {fields[0]} is not in wav.scp; add it there")
            if name not in speakers:
                raise InputError(f"{name} is not in utt2spk; add its speaker there")
            speaker = _one_word(*speakers[name])
            sex, sex_place = sexes.get(speaker, ("", ""))
            sex = choose(f"the sex in {sex_place}", sex, SEXES)
            entry, declared = recordings[fields[0]]
            origin, place = place, declared
            file, channel = _recording(entry, folder)
            if len(fields) == 4 and channel is None:  # Kaldi counts these from 0
                channel = int(fields[3]) + 1 if fields[3].isdecimal() else channel_number(fields[3])
            piece = Piece(file, channel, *times)
            segments.append(Segment(name, speaker, split, (piece,), origin, "", sex, role))
        except InputError as error:
            findings.problems.append(f"{place}: {error}")
    return segments

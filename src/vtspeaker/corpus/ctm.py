"""CTM files: lines of `recording channel start duration label`."""

import csv
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from vtspeaker.corpus.manifest import channel_number
from vtspeaker.corpus.text import number, numbered_lines
from vtspeaker.errors import InputError

_FORM = "write it as `recording channel start duration label`, with seconds such as 1234.5"
_MOST_BYTES = 2 << 30


class Entry(NamedTuple):
    start: float
    end: float
    labels: tuple[str, ...]  # none for a pause or a noise


Ctm = dict[str, dict[int, list[Entry]]]  # by recording and channel, in order of time


def _cells(line: str) -> list[str]:
    """At white space, or else as a spreadsheet parts them."""
    for mark in "\t;,|":
        if line.count(mark) >= 4:
            cells = [c.strip() for c in next(csv.reader([line[:10_000]], delimiter=mark))]
            if len(cells) >= 5 and len(cells[1].split()) == 1:
                return cells
    return line.split()


def read_ctm(paths: Iterable[Path], labels_of: Callable[[str], list[str]]) -> Ctm:
    found: dict[tuple[str, int], dict[Entry, None]] = defaultdict(dict)
    file_of: dict[tuple[str, int], Path] = {}
    for path in paths:
        if path.is_file() and path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is over the limit of 2 GB; split it")
        begun = False
        for place, line in numbered_lines(path):
            if line.startswith((";;", "#")) or not line.strip(',;|" \t'):
                continue
            cells = _cells(line)
            times = [number(cell.replace(",", ".")) for cell in cells[2:4]]
            if not begun and all(map(math.isnan, times)) and not re.search(r"\d\.\d", line):
                continue  # a title or a header
            begun = True
            try:
                if len(cells) < 5 or not cells[4] or not all(0 <= t < 1e7 for t in times):
                    raise InputError(_FORM)
                key = cells[0], channel_number(cells[1]) or 1
                if file_of.setdefault(key, path) != path:
                    raise InputError(f"{cells[0]} is in {file_of[key]} too; keep one transcript")
                labels = labels_of(unicodedata.normalize("NFC", cells[4]))
                found[key][Entry(times[0], sum(times), tuple(labels))] = None
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
    ctm: Ctm = defaultdict(dict)
    for (recording, channel), entries in found.items():
        ctm[recording][channel] = sorted(entries, key=lambda entry: entry[:2])
    return dict(ctm)

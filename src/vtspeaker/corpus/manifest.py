"""A table of segments, as a spreadsheet saves it."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from vtspeaker.corpus.segments import MAX_SEGMENTS, SPLITS, Findings, Piece, Segment
from vtspeaker.corpus.text import find_table, keyword, number
from vtspeaker.errors import InputError

SEXES = {"f": "f", "female": "f", "m": "m", "male": "m", "": ""}
CHANNELS = {"a": 1, "b": 2, "left": 1, "right": 2, "l": 1, "r": 2}
_SPLITS = {split: split for split in SPLITS} | {
    "training": "train",
    "development": "dev",
    "evaluation": "eval",
    "test": "eval",
}
_ROLES = {"known": "known", "questioned": "questioned", "": ""}
_COLUMNS = ("id", "path", "speaker", "split", "session", "sex", "role", "channel", "start", "end")
_SRE10_COLUMNS = ("style", "text", "own_words", "other_words")
_ALIASES = {keyword(name): name for name in _COLUMNS + _SRE10_COLUMNS} | {
    "segmentid": "id",
    "filepath": "path",
    "speakerid": "speaker",
    "sessionid": "session",
    "gender": "sex",
    "starttime": "start",
    "starts": "start",
    "startseconds": "start",
    "endtime": "end",
    "ends": "end",
    "endseconds": "end",
}


def choose(name: str, cell: str, choices: dict[str, str]) -> str:
    if keyword(cell) not in choices:
        known = ", ".join(dict.fromkeys(filter(None, choices.values())))
        raise InputError(f"{name} is {cell!r}; use one of {known}")
    return choices[keyword(cell)]


def channel_number(cell: str) -> int | None:
    if not cell:
        return None
    if cell.casefold() in CHANNELS:
        return CHANNELS[cell.casefold()]
    if not (number(cell) >= 1 and number(cell).is_integer()):
        raise InputError(f"channel is {cell!r}; count channels from 1, or use A and B")
    return int(number(cell))


def _seconds(name: str, cell: str) -> float:
    if re.fullmatch(r"\d+:[0-5]\d:[0-5]\d([.,]\d+)?", cell):
        hours, minutes, seconds = map(float, cell.replace(",", ".").split(":"))
        return 3600 * hours + 60 * minutes + seconds
    if not 0 <= number(cell) < math.inf:
        raise InputError(f"{name} is {cell!r}; write seconds as 1234.5, or as 0:20:34.5")
    return number(cell)


def _session(cell: str) -> str:
    """1, 01 and 1.0 are one session, as are A and a; taken for two, they would flatter a system."""
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", cell).casefold()


def span(start: str, end: str) -> tuple[float, float | None]:
    first, last = _seconds("start", start or "0"), _seconds("end", end) if end else None
    if last is not None and last <= first:
        raise InputError(f"end ({end}) is not after start ({start}); correct the times")
    return first, last


def read_manifest(path: Path, required: Sequence[str], findings: Findings) -> list[Segment]:
    """With no split column, every segment is for evaluation."""

    def names_in(cells: list[str]) -> list[str]:
        return [_ALIASES.get(keyword(cell), "") for cell in cells]

    def located(cell: str) -> Path:
        return path.parent / Path(cell.replace("\\", "/")).expanduser()

    def is_header(cells: list[str]) -> bool:
        names = set(names_in(cells)) - {""}
        return len(names) >= 3 or names == {"id", "path"}

    table = find_table(path, is_header, f"a header with the columns {', '.join(required)}")
    names, header = names_in(table.first_row), table.place(table.first_line)
    if missing := [name for name in required if name not in names]:
        raise InputError(f"{header} has no column {' or '.join(missing)}; add it")
    if twice := [name for name in _COLUMNS + _SRE10_COLUMNS if names.count(name) > 1]:
        raise InputError(f"{header} has two columns for {twice[0]}; remove one")
    cells_and_names = zip(table.first_row, names, strict=True)
    if unused := [c for c, name in cells_and_names if not name and keyword(c)]:
        findings.notes.append(f"These columns of {path.name} are not used: {', '.join(unused)}.")
    segments = []
    for line, *cells in table.rows(header=True, limit=MAX_SEGMENTS).itertuples():
        row = dict.fromkeys(_ALIASES.values(), "") | {"split": "eval"}
        row.update(zip(names, cells, strict=True))
        if cells == table.first_row:
            continue  # the header again, where two tables were joined
        try:
            if blank := [name for name in required if not row[name]]:
                raise InputError(f"there is no {' or '.join(blank)}; fill it in or remove the row")
            if any(re.search(r"[\t\n]", row[name]) for name in _COLUMNS):
                raise InputError("a cell holds a tab or a line break; remove it")
            times = [
                row[k].replace(",", ".") if table.separator == ";" else row[k]
                for k in _COLUMNS[-2:]
            ]
            segment = Segment(
                row["id"],
                row["speaker"],
                choose("split", row["split"], _SPLITS),
                (Piece(located(row["path"]), channel_number(row["channel"]), *span(*times)),),
                table.place(line),
                _session(row["session"]),
                choose("sex", row["sex"], SEXES),
                choose("role", row["role"], _ROLES),
                row["style"].casefold(),
                row["text"],
                located(row["own_words"]) if row["own_words"] else None,
                located(row["other_words"]) if row["other_words"] else None,
            )
            segments.append(segment)
        except InputError as error:
            findings.problems.append(f"{table.place(line)}: {error}")
    return segments

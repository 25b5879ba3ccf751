"""The one reader of users' text tables. Every cell stays text."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from vtspeaker.arrays import Array
from vtspeaker.errors import InputError

_SPACE = r"\s+"
_SEPARATORS = ("\t", ";", ",", "|", _SPACE)
_TITLE_LINES = 1000


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8 (CSV UTF-8)") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); correct the path") from None


def numbered_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that holds anything, after its place for messages."""
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield f"{path}, line {number}", line.strip()


def keyword(text: str) -> str:
    """A column name or label, without the differences of case and punctuation."""
    return re.sub(r"[\W_]+", "", text).casefold()


def number(text: str) -> float:
    """NaN if it is none. A decimal comma is read unless it could be a thousands separator."""
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) or "_" in text:
        return np.nan
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return np.nan


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _cells(line: str, separator: str) -> list[str]:
    if separator == _SPACE:
        return [_unquote(cell) for cell in line.split()]
    row = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _tidy(column: pd.Series) -> Any:
    """Each distinct cell is cleaned once. Read as a category, 007 would become a number."""
    rows, distinct = pd.factorize(column.to_numpy())
    codes, cells = pd.factorize(np.array([_unquote(cell) for cell in distinct] + [""], object))
    return pd.Categorical.from_codes(codes[rows], pd.Index(cells))


@dataclass(frozen=True)
class Table:
    """A table whose first row has been found."""

    path: Path
    separator: str
    first_line: int
    first_row: list[str]
    titles: list[str]

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def rows(self, header: bool, limit: int, numeric: int | None = None) -> pd.DataFrame:
        """Indexed by line number, without empty rows. Columns are categorical, except `numeric`."""
        width, skipped = len(self.first_row), self.first_line - 1 + header
        with self.path.open("rb") as raw:
            lines = sum(block.count(b"\n") for block in iter(lambda: raw.read(1 << 24), b""))
        if lines > limit + _TITLE_LINES:
            raise InputError(f"{self.path} has more than the limit of {limit:,} rows; split it")
        # In tab-separated files a quotation mark is most often just text.
        quoted = self.separator not in ("\t", _SPACE)
        with open_text(self.path) as file, warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            for _ in range(skipped):
                file.readline()
            try:
                frame = pd.read_csv(
                    file,
                    sep=self.separator,
                    names=range(width + 1),
                    index_col=False,
                    dtype=object,
                    na_filter=False,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                found = re.search(r"(line|row) (\d+)", str(error))
                line = skipped + (int(found[2]) + (found[1] == "row") if found else 1)
                raise self._ragged(line) from None
        frame.index += skipped + 1
        for k in set(frame) - {numeric}:
            frame[k] = _tidy(frame[k])
        if len(surplus := frame.index[frame[width] != ""]):
            raise self._ragged(surplus[0])
        del frame[width]
        empty = frame.index
        for k in frame:
            empty = empty[frame[k][empty] == ""] if k else empty[frame[k] == ""]
        return frame.drop(empty) if len(empty) else frame

    def _ragged(self, line: int) -> InputError:
        return InputError(
            f"{self.place(line)} has more cells than line {self.first_line}, or an unclosed "
            "quotation mark; use one separator throughout, and quote cells that hold it"
        )

    def check_titles(self, ids: Sequence[str] | pd.Index) -> None:
        """A malformed first row must not pass for a title."""
        for line, title in enumerate(self.titles, 1):
            words = [word for word in re.split(r'[\s,;|"]+', title) if word]
            if words and words[0][0] != "#" and pd.Index(words[:2]).isin(ids).any():
                raise InputError(
                    f"{self.place(line)} names a segment but is not like line {self.first_line}; "
                    "complete it or remove it"
                )


def find_table(path: Path, is_first_row: Callable[[list[str]], bool], expected: str) -> Table:
    with open_text(path) as file:
        lines = [line.rstrip("\n") for line in islice(file, _TITLE_LINES)]
    if any("\0" in line for line in lines):
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8 (CSV UTF-8)")
    for index, line in enumerate(lines):
        for separator in _SEPARATORS:
            if line.strip() and is_first_row(cells := _cells(line, separator)):
                return Table(path, separator, index + 1, cells, lines[:index])
    raise InputError(f"{path} has no row like this: {expected}")


def numbers(column: pd.Series, separator: str) -> Array:
    try:
        return column.to_numpy(float)
    except ValueError:
        cells = (_unquote(cell) for cell in column)
        return np.array([number(c.replace(",", ".") if separator == ";" else c) for c in cells])

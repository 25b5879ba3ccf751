"""Keys in the layouts of Kaldi, VoxCeleb and NIST, and score files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from vtspeaker.arrays import Array
from vtspeaker.corpus.segments import some
from vtspeaker.corpus.text import Table, find_table, keyword, number, numbers
from vtspeaker.corpus.trials import MAX_TRIALS
from vtspeaker.errors import InputError, refuse

_WORDS = {"target": True, "tgt": True, "nontarget": False, "imp": False, "impostor": False}
_LABELS = _WORDS | {"1": True, "0": False, "true": True, "false": False}
_COLUMN_NAMES = {
    "enrol": "enrol enroll enrolment enrollment enrolid enrollid model modelid known",
    "test": "test testid segment segmentid questioned",
    "label": "label key target targettype trialtype trialstatus",
    "side": "side channel",
    "condition": "condition conditions",
    "score": "score scores llr",
}
_COLUMNS = {name: column for column, names in _COLUMN_NAMES.items() for name in names.split()}
_MOST_LISTED = 20


def _header(cells: list[str], value: str) -> dict[str, int] | None:
    found = {
        _COLUMNS[keyword(cell)]: k for k, cell in enumerate(cells) if keyword(cell) in _COLUMNS
    }
    return found if {"enrol", "test", value} <= found.keys() else None


def _key_layout(cells: list[str]) -> dict[str, int] | None:
    words = [keyword(cell) for cell in cells]
    if len(words) >= 3 and words[2] in _WORDS:
        return {"enrol": 0, "test": 1, "label": 2} | ({"condition": 3} if words[3:] else {})
    if len(words) >= 4 and words[3] in _WORDS and words[2] in ("a", "b"):
        flags = set(words[4:]) <= {"y", "n", ""}
        return {"enrol": 0, "test": 1, "side": 2, "label": 3} | ({} if flags else {"condition": 4})
    if len(words) in (3, 4) and all(words[:3]) and {words[0], words[2]} & _LABELS.keys():
        order = ("label", "enrol", "test") if words[0] in _LABELS else ("enrol", "test", "label")
        return dict(zip((*order, "condition")[: len(words)], range(4), strict=False))
    return None


def _score_layout(cells: list[str]) -> dict[str, int] | None:
    cells = [cell for cell in cells if cell]
    if len(cells) == 3 and (cells[2].lower() == "nan" or not np.isnan(number(cells[2]))):
        return {"enrol": 0, "test": 1, "score": 2}
    return None


def _find(
    path: Path, value: str, unheaded: Callable[[list[str]], dict[str, int] | None], expected: str
) -> tuple[Table, bool, dict[str, int]]:
    """The table, whether it has a header, and the place of each column."""
    table = find_table(path, lambda cells: bool(_header(cells, value) or unheaded(cells)), expected)
    header = _header(table.first_row, value)
    return table, header is not None, header or unheaded(table.first_row) or {}


def listed(path: Path, frame: pd.DataFrame, fault: str) -> list[str]:
    """A problem for each of these trials, up to a screenful."""
    problems = [
        f"{path}, line {line}: trial {enrol} {test} {fault}"
        for line, enrol, test in frame[["enrol", "test"]].head(_MOST_LISTED).itertuples()
    ]
    more = len(frame) - len(problems)
    return problems + ([f"{path}: {more:,} more trials like the last"] if more else [])


def _named(table: Table, rows: pd.DataFrame, layout: dict[str, int]) -> pd.DataFrame:
    frame = pd.DataFrame({name: rows[k] for name, k in layout.items()}, copy=False)
    if frame.empty:
        raise InputError(f"{table.path} holds no trials")
    table.check_titles(frame["enrol"].cat.categories.append(frame["test"].cat.categories))
    return frame


def pair_numbers(frame: pd.DataFrame) -> Array:
    enrol, test = (frame[side].cat.codes.to_numpy(np.int64) for side in ("enrol", "test"))
    return enrol * len(frame["test"].cat.categories) + test


@dataclass(frozen=True)
class Key:
    path: Path
    frame: pd.DataFrame  # by line: enrol, test, target, and perhaps side
    conditions: dict[str, Array]  # which lines each one holds


def read_key(path: Path) -> Key:
    layouts = "`enrol test target|nontarget`, `1|0 enrol test` or `model,segment,side,target`"
    table, header, layout = _find(path, "label", _key_layout, layouts)
    rows = table.rows(header, MAX_TRIALS)

    def all_labels(column: int) -> bool:
        return all(keyword(cell) in _LABELS for cell in rows[column].unique())

    if not header and layout["label"] == 0 and all_labels(2):  # an id may be 0 or 1 too
        if all_labels(0):
            raise InputError(f"{path}: either column could be the label; write target or nontarget")
        layout |= {"enrol": 0, "test": 1, "label": 2}
    frame = _named(table, rows, layout)
    meanings = [_LABELS.get(keyword(cell), -1) for cell in frame["label"].cat.categories]
    labels = np.array(meanings, np.int8)[frame.pop("label").cat.codes]
    wrong = frame[(labels < 0) | (frame["enrol"] == "") | (frame["test"] == "")]
    refuse(str(path), listed(path, wrong, "needs two ids, and target or nontarget (or 1 or 0)"))
    conditions = {}
    if "condition" in frame:
        column = frame.pop("condition")
        names = sorted(set(column.unique()) - {""})
        if len(names) > 100:
            raise InputError(f"{path} has over 100 conditions ({some(names)}); check that column")
        conditions = {name: (column == name).to_numpy() for name in names}
    elif "side" in frame:  # NIST's keys have a Y or N for each common condition
        flags = [
            k
            for k in range(rows.shape[1])
            if k not in layout.values() and set(rows[k].unique()) <= {"Y", "N"}
        ]
        for count, k in enumerate(flags, 1):
            if (chosen := (rows[k] == "Y").to_numpy()).any():
                conditions[table.first_row[k] if header else f"common{count}"] = chosen
    return Key(path, frame.assign(target=labels == 1), conditions)


def distinct_trials(key: Key, pairs: Array) -> tuple[Array, dict[str, Array]]:
    """The first line of each trial, and the conditions in those terms.

    A trial may be listed once for each condition that it belongs to.
    """
    ordered = np.sort(pairs)
    if (ordered[1:] != ordered[:-1]).all():
        return np.arange(len(pairs)), key.conditions
    _, first, inverse = np.unique(pairs, return_index=True, return_inverse=True)
    membership = pd.DataFrame({"": pairs} | key.conditions)
    targets = key.frame["target"].to_numpy()
    problems = listed(key.path, key.frame[membership.duplicated().to_numpy()], "is listed twice")
    problems += listed(key.path, key.frame[targets != targets[first][inverse]], "changes its label")
    refuse(str(key.path), [f"{problem}; remove one line" for problem in problems])
    return first, {name: np.bincount(inverse, rows) > 0 for name, rows in key.conditions.items()}


def read_scores(path: Path) -> pd.DataFrame:
    """By line: enrol, test and score."""
    table, header, layout = _find(path, "score", _score_layout, "`enrol test score`")
    frame = _named(table, table.rows(header, MAX_TRIALS, layout["score"]), layout)
    frame["score"] = numbers(frame["score"], table.separator)
    wrong = frame[~np.isfinite(frame["score"])]
    refuse(str(path), listed(path, wrong, "needs a finite score, written like -1234.5"))
    return frame


def scores_for(key: Key, path: Path) -> tuple[Array, Array, int]:
    """The score and label of each trial in the key, and the number of scores that it leaves."""
    scores, pairs = read_scores(path), pair_numbers(key.frame)
    first, _ = distinct_trials(key, pairs)
    for side in ("enrol", "test"):
        scores[side] = scores[side].cat.set_categories(key.frame[side].cat.categories)
    known = scores[scores["enrol"].notna() & scores["test"].notna()]
    scored, trials = pair_numbers(known), key.frame.iloc[first]
    if np.array_equal(scored, pairs[first]):
        rows = np.arange(len(scored))
    else:
        index = pd.Index(scored)
        refuse(str(path), listed(path, known[index.duplicated()], "has two scores; remove one"))
        rows = index.get_indexer(pd.Index(pairs[first]))
        fault = f"has no score in {path}; score it, or take it out of the key"
        refuse(str(key.path), listed(key.path, trials[rows < 0], fault))
    return known["score"].to_numpy()[rows], trials["target"].to_numpy(), len(scores) - len(rows)

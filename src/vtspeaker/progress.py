"""Progress on standard error, for work that turns out to be long."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    if sys.stderr.isatty():
        return tqdm(items, label, total, delay=2, leave=False)
    # Jobs share a terminal and write logs, where whole lines read better than a moving bar.
    line = "{desc}: {n_fmt}/{total_fmt} [{elapsed}<{remaining}]\n"
    return tqdm(items, label, total, delay=15, mininterval=15, maxinterval=60, bar_format=line)

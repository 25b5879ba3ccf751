"""Progress on standard error, for work that turns out to be long."""

import sys
from collections.abc import Iterable
from contextvars import ContextVar

from tqdm import tqdm

job_label: ContextVar[str] = ContextVar("job_label", default="")


def progress[Item](items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    if sys.stderr.isatty() and not job_label.get():
        return tqdm(items, label, total, delay=2, leave=False)
    # Jobs share a terminal or a log, where whole lines read better than a moving bar.
    line = "{desc} {n_fmt}/{total_fmt} [{elapsed}<{remaining}]\n"
    label = ": ".join(filter(None, [job_label.get(), label]))
    return tqdm(
        items, label, total, False, delay=15, mininterval=15, maxinterval=1e9, bar_format=line
    )

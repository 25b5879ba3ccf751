"""Words or phones with their times."""

import re
from dataclasses import dataclass

import numpy as np

from vtspeaker.arrays import Array

LONGEST_WINDOW = 2000  # frames that are recognised or aligned at once


@dataclass(frozen=True)
class Timed:
    """In the order spoken. Pauses have no entry."""

    labels: Array  # (n,), text
    spans: Array  # (n, 2), frames

    @classmethod
    def of(cls, entries: list[tuple[str, int, int]]) -> Timed:
        labels = np.array([entry[0] for entry in entries], str)
        return cls(labels, np.array([entry[1:] for entry in entries], int).reshape(-1, 2))


def spoken_words(text: str) -> list[str]:
    """In lower case, without punctuation or notes such as [noise], (laughs) and <unk>."""
    text = re.sub(r"\[.*?\]|\(.*?\)|<.*?>", " ", text.casefold().replace("’", "'"))
    return re.findall(r"[^\W_]+(?:'[^\W_]+)*", text)

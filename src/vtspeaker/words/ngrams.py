"""Word bigrams and trigrams."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from vtspeaker.arrays import Array


def ngrams(words: Sequence[str]) -> list[str]:
    return [" ".join(words[k : k + n]) for n in (2, 3) for k in range(len(words) - n + 1)]


def most_frequent(transcripts: Iterable[Sequence[str]], most: int) -> list[str]:
    counts = Counter(ngram for words in transcripts for ngram in ngrams(words))
    return sorted(counts, key=lambda ngram: (-counts[ngram], ngram))[:most]


def relative_frequencies(words: Sequence[str], columns: Mapping[str, int]) -> Array:
    own = ngrams(words)
    known = np.array([columns[ngram] for ngram in own if ngram in columns], int)
    return (np.bincount(known, minlength=len(columns)) / max(len(own), 1)).astype(np.float32)

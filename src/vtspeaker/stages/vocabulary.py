"""Choose the N-grams of `ngram`."""

from pathlib import Path

import numpy as np

from vtspeaker.errors import InputError
from vtspeaker.storage.records import read_records, write_records
from vtspeaker.words.ngrams import most_frequent


def run(output: Path, words: list[Path], most: int) -> None:
    chosen = most_frequent((record["labels"].tolist() for record in read_records(*words)), most)
    if not chosen:
        raise InputError("no two words were heard in a row in the training speech; leave out ngram")
    write_records(output, [{"ngrams": np.array(chosen)}])

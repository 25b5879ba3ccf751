"""The phones of the CMU dictionary, their eight classes, and their syllables."""

from itertools import pairwise

import numpy as np

from vtspeaker.arrays import Array
from vtspeaker.words.timed import Timed

CLASSES = {
    "front vowels": "IY IH EY EH AE",
    "back vowels": "AA AH AO UH UW",
    "diphthongs": "AW AY OW OY",
    "liquids and glides": "ER R L W Y",
    "nasals": "M N NG",
    "voiced stops": "B D G JH",
    "voiceless stops": "P T K CH",
    "fricatives": "F TH S SH HH V DH Z ZH",
}
PHONES = " ".join(CLASSES.values()).split()
CLASS_OF = np.repeat(np.arange(len(CLASSES)), [len(own.split()) for own in CLASSES.values()])
_VOWELS = {phone for phone in PHONES if phone[0] in "AEIOU"}
_CLUSTERS = (
    "P R,T R,K R,B R,D R,G R,F R,TH R,SH R,P L,K L,B L,G L,F L,S L,T W,K W,D W,G W,S W,TH W,S P,"
    "S T,S K,S F,S M,S N,P Y,K Y,B Y,G Y,F Y,V Y,M Y,HH Y,HH W,S P R,S P L,S P Y,S T R,S K R,"
    "S K L,S K W,S K Y"
)
_ONSETS = {"", *_CLUSTERS.split(","), *PHONES} - {"NG"}


def syllables(phones: Timed) -> list[tuple[int, int]]:
    """Each one's first phone and the one after its last, by maximum onset. Only pauses part words.

    Consonants with no vowel between two pauses are in no syllable.
    """
    found: list[tuple[int, int]] = []
    labels = phones.labels.tolist()
    pauses = 1 + np.flatnonzero(phones.spans[1:, 0] > phones.spans[:-1, 1])
    for first, last in pairwise([0, *pauses.tolist(), len(labels)]):
        nuclei = [k for k in range(first, last) if labels[k] in _VOWELS]
        onsets = [
            next(k for k in range(before + 1, own + 1) if " ".join(labels[k:own]) in _ONSETS)
            for before, own in pairwise(nuclei)
        ]
        found += pairwise([first, *onsets, last] if nuclei else [])
    return found


def syllable_spans(phones: Timed, holding: tuple[str, ...] = ()) -> Array:
    """In frames; with `holding`, only of the syllables that have one of those phones."""
    wanted = np.isin(phones.labels, holding) if holding else np.ones(len(phones.labels), bool)
    own = [(first, last - 1) for first, last in syllables(phones) if wanted[first:last].any()]
    return phones.spans[np.array(own, int).reshape(-1, 2), [0, 1]]

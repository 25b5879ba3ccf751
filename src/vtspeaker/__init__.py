"""Noise-robust speaker verification. docs/api.md describes the names below."""

# Lazy, so that each job and command loads only the libraries that it needs.
lazy from vtspeaker.errors import InputError
lazy from vtspeaker.evaluation.comparison import compare
lazy from vtspeaker.evaluation.score_files import Evaluation, evaluate
lazy from vtspeaker.extraction import extract_corpus
lazy from vtspeaker.recogniser import Recogniser, Verdict

__all__ = [
    "Evaluation",
    "InputError",
    "Recogniser",
    "Verdict",
    "compare",
    "evaluate",
    "extract_corpus",
]

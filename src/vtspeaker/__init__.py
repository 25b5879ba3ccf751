"""Noise-robust speaker verification. docs/api.md describes the names below."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vtspeaker.errors import InputError
    from vtspeaker.evaluation.comparison import compare
    from vtspeaker.evaluation.score_files import Evaluation, evaluate
    from vtspeaker.extraction import extract_corpus
    from vtspeaker.recogniser import Recogniser, Verdict

__all__ = [
    "Evaluation",
    "InputError",
    "Recogniser",
    "Verdict",
    "compare",
    "evaluate",
    "extract_corpus",
]
_MODULES = {
    "Evaluation": "evaluation.score_files",
    "InputError": "errors",
    "Recogniser": "recogniser",
    "Verdict": "recogniser",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.score_files",
    "extract_corpus": "extraction",
}


def __getattr__(name: str) -> Any:
    """On first use, so that each job and command loads only the libraries that it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

"""The error for input that a user can put right."""

from collections.abc import Sequence


class InputError(ValueError):
    """Bad input. The message names the file, line or segment, and the remedy."""


def refuse(subject: str, problems: Sequence[str]) -> None:
    """Raise one error that lists all the problems, if there are any."""
    unique = list(dict.fromkeys(problems))
    if unique:
        count = "1 problem" if len(unique) == 1 else f"{len(unique)} problems"
        raise InputError("\n  - ".join([f"{subject} has {count}:", *unique]))

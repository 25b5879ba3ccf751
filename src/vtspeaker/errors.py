"""The error for input that a user can put right."""

import errno
from collections.abc import Sequence


class InputError(ValueError):
    """Bad input. The message names the file, line or segment, and the remedy."""

    def __init__(self, message: str, problems: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.problems = list(problems) or [message]


def refuse(subject: str, problems: Sequence[str]) -> None:
    """Raise one error that lists all the problems, if there are any."""
    unique = list(dict.fromkeys(problems))
    if unique:
        count = "1 problem" if len(unique) == 1 else f"{len(unique)} problems"
        raise InputError("\n  - ".join([f"{subject} has {count}:", *unique]), unique)


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"the disk is full ({error}). Free some space, or set work_dir to a larger disk, and "
            "run the same command again; finished work is kept."
        )
    return str(error)

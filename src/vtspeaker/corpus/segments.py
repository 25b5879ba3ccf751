"""What a corpus is, whatever it was read from."""

from dataclasses import dataclass, field
from pathlib import Path

SPLITS = ("train", "dev", "eval", "babble")
MAX_SEGMENTS = 2_000_000


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of one channel of a file, in seconds."""

    path: Path
    channel: int | None = None
    start: float = 0.0
    end: float | None = None


@dataclass(frozen=True, slots=True)
class Segment:
    id: str
    speaker: str
    split: str
    pieces: tuple[Piece, ...]  # joined end to end; none if the speech is synthetic
    origin: str  # where it was declared, for messages
    session: str = ""
    sex: str = ""  # f, m or unknown
    role: str = ""  # known, questioned or either
    style: str = ""  # such as telephone or interview
    text: str = ""  # the reference transcript: for word error rates only
    own_words: Path | None = None  # CTM files that time the two channels of an interview
    other_words: Path | None = None
    # Filled in when the audio is inspected:
    seconds: float = 0.0
    source: str = ""  # the content of its file, and the channel
    content: str = ""  # all that its samples depend on


@dataclass
class Findings:
    """Problems stop a run, and are listed together. Notes go to the terminal and the report."""

    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def some(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more

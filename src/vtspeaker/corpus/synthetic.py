"""The demo's corpus of synthetic talkers."""

from vtspeaker.corpus.segments import Segment
from vtspeaker.settings import SyntheticSettings


def synthetic_segments(settings: SyntheticSettings, seed: int) -> list[Segment]:
    counts = {
        "train": settings.train_speakers,
        "eval": settings.eval_speakers,
        "babble": settings.babble_speakers,
    }
    return [
        Segment(
            id=(name := f"synthetic-{split}{speaker:04}-{session}"),
            speaker=f"synthetic-{split}{speaker:04}",
            split=split,
            pieces=(),
            origin="synthetic",
            session=str(session),
            sex="fm"[speaker % 2],
            seconds=settings.seconds,
            source=f"{name} {seed}",
            content=f"{name} {seed} {settings.seconds}",
        )
        for split, count in counts.items()
        for speaker in range(count)
        for session in range(1, settings.sessions + 1)
    ]

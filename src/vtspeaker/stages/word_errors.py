"""Count the recogniser's errors in one version of the evaluation speech."""

from pathlib import Path

from rapidfuzz.distance import Levenshtein

from vtspeaker.storage.records import by_id, records_named, write_records
from vtspeaker.words.timed import spoken_words


def run(
    output: Path,
    texts: dict[str, str],
    segmentation: list[Path],
    words: list[Path],
    reference_times: list[Path],
) -> None:
    """If segments were cut, the reference is the words whose middles lie in what was kept."""
    heard, times, errors, total = by_id(*words), by_id(*reference_times), 0, 0
    for record in records_named(texts, *segmentation):
        name = record["id"].item()
        reference = spoken_words(texts[name])
        if reference_times:
            middles = (times[name]["middles"] - record["start"]).tolist()
            timed = zip(reference, middles, strict=True)
            reference = [word for word, middle in timed if 0 <= middle < len(record["speech"])]
        errors += Levenshtein.distance(reference, heard[name]["labels"].tolist())
        total += len(reference)
    write_records(output, [{"errors": errors, "words": total}])

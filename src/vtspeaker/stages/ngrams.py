"""A shard's relative frequencies of word N-grams (§3.3)."""

from pathlib import Path

from vtspeaker.storage.records import Record, by_id, read_record, read_records, write_records
from vtspeaker.words.ngrams import relative_frequencies


def run(output: Path, segmentation: Path, words: list[Path], vocabulary: Path) -> None:
    columns = {ngram: k for k, ngram in enumerate(read_record(vocabulary)["ngrams"].tolist())}
    spoken = by_id(*words)

    def counted(record: Record) -> Record:
        vector = relative_frequencies(spoken[record["id"].item()]["labels"].tolist(), columns)
        return {"id": record["id"], "quality": record["quality"], "vector": vector}

    write_records(output, map(counted, read_records(segmentation)))

import numpy as np
import pytest

from vtspeaker.storage.records import read_record, read_records, write_records

RECORD = {
    "text": np.array("café"),
    "blank": np.array(""),
    "number": np.array(2.5),
    "empty": np.empty((0, 3), np.float32),
    "flags": np.array([True, False]),
    "transposed": np.arange(6).reshape(2, 3).T,
}


def test_records_come_back_as_written(tmp_path):
    write_records(tmp_path / "file", [RECORD, RECORD])
    first, second = read_records(tmp_path / "file")
    for name, array in RECORD.items():
        np.testing.assert_array_equal(first[name], array, strict=True)
        np.testing.assert_array_equal(second[name], array, strict=True)


def test_a_file_that_is_cut_short_gives_no_record(tmp_path):
    write_records(path := tmp_path / "file", [RECORD])
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(ValueError, match="cannot reshape"):
        read_record(path)

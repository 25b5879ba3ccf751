import struct
from pathlib import Path

import numpy as np
import pytest

from vtspeaker.errors import InputError
from vtspeaker.storage.embeddings import read_embeddings

FLOATS = b"a \0BFV \4" + struct.pack("<i2f", 2, 1.5, -2)
ROW_OF_DOUBLES = b"007 \0BDM \4\1\0\0\0\4" + struct.pack("<i2d", 2, 3, 4)


def test_every_layout_gives_the_same_vectors(project):
    expected = {"a": [1.5, -2], "007": [3, 4]}
    Path("binary.ark").write_bytes(FLOATS + ROW_OF_DOUBLES)
    Path("text.ark").write_text("a  [ 1.5 -2 ]\r\n007 [\n 3 4 ]\n")
    Path("a.scp").write_text(f"a binary.ark:2\n\n007 binary.ark:{len(FLOATS) + 4}\n")
    np.savez("named.npz", **expected)
    np.savez("table.npz", ids=list(expected), vectors=list(expected.values()))
    for name in ("binary.ark", "text.ark", "a.scp", "named.npz", "table.npz"):
        assert {k: v.tolist() for k, v in read_embeddings([Path(name)]).items()} == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ark", FLOATS[:-1], "cannot be read"),
        ("a.ark", b"a PKL\x80\x04N.", "no pickles"),
        ("a.ark", b"a [ 1 nan ]\n", "a is not one finite vector"),
        ("a.ark", FLOATS + b"a [ 1 2 ]\n", "two different vectors"),
        ("a.ark", FLOATS + b"b [ 1 2 3 ]\n", "differ in size"),
        ("a.scp", b"a touch ran |\n", "line 1: .* no command is run"),
    ],
)
def test_bad_embeddings_are_refused(project, name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_embeddings([Path(name)])

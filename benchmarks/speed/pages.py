"""The generated tables of docs/speed.md."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from vtspeaker.storage.atomic import write_text

_PAGE = Path(__file__).parents[2] / "docs/speed.md"


def publish(name: str, rows: Iterable[Mapping[str, object]]) -> None:
    """Replace what stands between the comments `<!-- name -->` and `<!-- end -->`."""
    first, *others = rows
    lines = [first, ["---"] * len(first), *(row.values() for row in (first, *others))]
    table = "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
    print(table)
    before, rest = _PAGE.read_text().split(start := f"<!-- {name} -->\n")
    write_text(_PAGE, before + start + table + rest[rest.index("<!-- end -->") :])

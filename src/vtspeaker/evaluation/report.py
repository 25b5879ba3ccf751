"""One page that holds all of an experiment's results, and needs no network."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from vtspeaker.evaluation.markup import Table


def report_page(
    provenance: Mapping[str, Any], sections: Mapping[str, Sequence[Table | tuple[str, bytes]]]
) -> str:
    """A section holds tables, and PNG images with their descriptions."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["yaml"] = lambda v: yaml.safe_dump(v, sort_keys=False, allow_unicode=True)
    environment.tests["table"] = lambda item: isinstance(item, Table)
    template = environment.from_string(Path(__file__).with_suffix(".jinja").read_text())
    return template.render(provenance, sections={k: own for k, own in sections.items() if own})

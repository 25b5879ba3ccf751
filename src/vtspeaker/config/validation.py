"""Settings checked against the schema, with messages that give the remedy."""

import dataclasses
import difflib
import typing
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from vtspeaker.errors import refuse

_TEXT_KEYS = ("name", "description")


def _keys_at(kind: Any, location: Sequence[int | str]) -> list[str]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {name: field.annotation for name, field in kind.model_fields.items()}
    elif dataclasses.is_dataclass(kind):
        fields = typing.get_type_hints(kind)
    else:
        return [key for part in typing.get_args(kind) for key in _keys_at(part, location)]
    names = [step for step in location if isinstance(step, str)]
    return _keys_at(fields.get(names[0]), names[1:]) if names else list(fields)


def _explain(kind: type[BaseModel], error: Mapping[str, Any]) -> str:
    # The branches of a union appear in the location, under names that are not keys.
    steps = [s for s in error["loc"] if not any(mark in str(s) for mark in ("[", "constrained-"))]
    where = ".".join(map(str, steps))
    if error["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = _keys_at(kind, steps[:-1])
        close = difflib.get_close_matches(str(steps[-1]).lower(), known, 1)
        remedy = f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"
        return f"{where} is an unknown key; {remedy}"
    if error["type"] == "missing":
        return f"{where} is missing; add it"
    if error["type"] in ("model_type", "dataclass_type"):
        return f"{where} is {error['input']!r}; give it keys: {', '.join(_keys_at(kind, steps))}"
    return f"{where} is {error['input']!r}; {error['msg'].replace('Input should', 'it should')}"


def validated[Model: BaseModel](
    kind: type[Model], values: Mapping[str, Any], subject: str
) -> Model:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        refuse(subject, [_explain(kind, problem) for problem in error.errors()])
        raise


def _yaml_traps(node: yaml.Node | None) -> Iterator[tuple[int, str]]:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _yaml_traps(item)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            line = key.start_mark.line + 1
            if key.value in seen:
                yield line, f"{key.value} is given twice, and the first would be lost; join them"
            seen.add(key.value)
            if key.value in _TEXT_KEYS and isinstance(value, yaml.ScalarNode):
                read = value.value if value.tag.endswith(":str") else yaml.safe_load(value.value)
                if read is not None and str(read) != value.value:
                    yield line, f"YAML reads {value.value} as {read}; put it in quotation marks"
            yield from _yaml_traps(value)


def check_yaml(path: Path) -> None:
    """What a YAML reader changes without a word."""
    traps = _yaml_traps(yaml.compose(path.read_bytes(), yaml.SafeLoader))
    refuse(str(path), [f"line {line}: {problem}" for line, problem in traps])

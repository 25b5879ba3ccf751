"""A config spelt out: every system variant and every condition."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vtspeaker.config import robust, sre10
from vtspeaker.config.schema import (
    IMPORTED,
    SCORES,
    STATISTICS_OF,
    Condition,
    Config,
    Side,
    SystemEntry,
    SystemSettings,
)
from vtspeaker.config.validation import validated
from vtspeaker.errors import refuse

_CONDITION_KEYS = ("snr", "seconds")
_SHORT_KEYS = {"components": "ubm.components", "dim": "ivector.dim", "dimension": "ivector.dim"}
_MOST_ROWS, _MOST_FUSED = 2000, 12
_BUILT_IN = (*STATISTICS_OF, robust.ROBUST, *sre10.SUBSYSTEMS)


@dataclass(frozen=True)
class System:
    name: str
    base: str
    settings: SystemSettings
    paths: list[Path] = field(default_factory=list)
    swept: dict[str, Any] = field(default_factory=dict)  # with "system", its name before the sweep
    fused: list[System] = field(default_factory=list)  # robust's parts
    members: list[str] = field(default_factory=list)  # the systems that a fusion weighs

    @property
    def parts(self) -> list[System]:
        return self.fused or [self]


@dataclass(frozen=True)
class Design:
    config: Config
    systems: list[System]
    conditions: list[Condition]
    swept_conditions: dict[str, dict[str, Any]]
    training_snrs: list[float]
    backends: list[str]

    def backends_of(self, system: System) -> list[str]:
        if system.base in (SCORES, *sre10.SUBSYSTEMS, *sre10.FUSIONS):
            return ["own"]
        return ["multistyle"] if system.settings.augmentation.copies else self.backends


def dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield _SHORT_KEYS.get(f"{prefix}{key}", f"{prefix}{key}"), value


def _grid(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _setting_problems(system: System) -> Iterator[str]:
    features, ubm, ivector = system.settings.features, system.settings.ubm, system.settings.ivector
    if features.cepstra > features.filters:
        yield f"features.cepstra is above features.filters; set it to {features.filters} or less"
    if features.high_hz - features.low_hz < 40 * features.filters:
        yield "features.low_hz to high_hz is too narrow; allow at least 40 Hz for each filter"
    if system.base in sre10.FRAMES_OF and ubm.covariance != "diagonal":
        yield "JFA needs a diagonal UBM; set ubm.covariance to auto in its overrides"
    if system.base in STATISTICS_OF and ivector.dim > (
        most := ubm.components * 3 * features.cepstra
    ):
        yield f"ivector.dim is wider than the supervector; set it to {most} or less"
    if system.settings.augmentation.speeds and not system.settings.augmentation.copies:
        yield "augmentation.speeds needs copies to apply to; set augmentation.copies"
    if system.base in IMPORTED and system.settings.calibration.side_information:
        yield "another toolkit's system has no side information; turn it off in its overrides"


def _settings(config: Config, name: str, base: str, *layers: Mapping[str, Any]) -> SystemSettings:
    values = config.model_dump(include=set(SystemSettings.model_fields))
    for key, value in (item for layer in layers for item in dotted(layer)):
        section, _, setting = key.partition(".")
        values[section] = values.get(section, {}) | {setting: value} if setting else value
    settings = validated(SystemSettings, values, f"system {name}")
    is_vts = STATISTICS_OF.get(base) == "vts"
    if settings.ubm.covariance == "auto":
        settings.ubm = replace(settings.ubm, covariance="block" if is_vts else "diagonal")
    if settings.features.speech_threshold == "auto":
        settings.features = replace(settings.features, speech_threshold=0.2 if is_vts else 0.4)
    return settings


def _variant(config: Config, entry: SystemEntry, point: dict[str, Any]) -> System:
    name, fused = " ".join([entry.name, *(f"{key}={value}" for key, value in point.items())]), []
    for part, (base, own) in robust.PARTS.items() if entry.base == robust.ROBUST else ():
        if part in entry.parts or not entry.parts:
            settings = _settings(config, name, base, robust.SHARED, own, entry.overrides, point)
            fused.append(System(f"{name} ({part})", base, settings))
    layers = (sre10.SUBSYSTEMS | sre10.FUSIONS).get(entry.base, {}), entry.overrides, point
    settings = fused[0].settings if fused else _settings(config, name, entry.base, *layers)
    return System(name, entry.base, settings, entry.path, {"system": entry.name} | point, fused)


def _with_members(config: Config) -> list[SystemEntry]:
    """A fusion brings in those of its parts that are built in and not listed."""
    entries, listed = [], {entry.name for entry in config.systems}
    for entry in config.systems:
        if entry.base in sre10.FUSIONS:
            parts = entry.parts or sre10.FUSED_BY.get(entry.base, [])
            entry = entry.model_copy(update={"parts": parts})
            wanted = [name for name in dict.fromkeys(parts) if name in _BUILT_IN]
            entries += [SystemEntry(name=name, base=name) for name in wanted if name not in listed]
            listed.update(wanted)
        entries.append(entry)
    return entries


def _fusion_problems(entry: SystemEntry, entries: list[SystemEntry]) -> Iterator[str]:
    able = [other.name for other in entries if other.base not in sre10.FUSIONS]
    if not 0 < len(set(entry.parts)) == len(entry.parts) <= _MOST_FUSED:
        yield f"list 1 to {_MOST_FUSED} systems as its parts, each once"
    for name in sorted(set(entry.parts) - set(able)):
        yield f"its part {name} is no system, or is a fusion; use some of {', '.join(able)}"


def _members(fusion: System, parts: list[str], systems: list[System]) -> list[str]:
    """In a sweep, each part at the fusion's own point."""
    return [
        system.name
        for part in parts
        for system in systems
        if system.swept.items() <= (fusion.swept | {"system": part}).items()
    ]


def _systems(config: Config, axes: dict[str, list[Any]], problems: list[str]) -> list[System]:
    systems, entries = [], _with_members(config)
    for entry in entries:
        if entry.base not in (bases := [*_BUILT_IN, *sre10.FUSIONS, *IMPORTED]):
            problems.append(f"there is no system {entry.base}; use one of {', '.join(bases)}")
        if bool(entry.path) != (entry.base in IMPORTED):
            problems.append(
                f"system {entry.name}: give a path if, and only if, base is embeddings or scores"
            )
        if entry.base in sre10.FUSIONS:
            problems += [f"system {entry.name}: {own}" for own in _fusion_problems(entry, entries)]
        elif set(entry.parts) - set(robust.PARTS if entry.base == robust.ROBUST else ()):
            problems.append(
                f"system {entry.name}: besides fusions, only robust has parts, which are "
                + ", ".join(robust.PARTS)
            )
        own = axes
        if entry.base in IMPORTED:
            own = {k: v for k, v in axes.items() if k.startswith(("lda", "plda", "calibration"))}
        systems += [_variant(config, entry, point) for point in _grid(own)]
    parts = {entry.name: entry.parts for entry in entries if entry.base in sre10.FUSIONS}
    systems = [
        replace(system, members=_members(system, parts.get(system.swept["system"], []), systems))
        for system in systems
    ]
    for system in (part for whole in systems for part in whole.parts):
        problems += [f"system {system.name}: {problem}" for problem in _setting_problems(system)]
    for name in sorted(
        {n for pair in config.comparisons for n in pair} - {s.name for s in systems}
    ):
        problems.append(f"comparisons names {name}, which is not among the systems; correct it")
    return systems


def _at_snr(snr: Any) -> dict[str, Any]:
    name = "clean" if snr in (None, "clean") else f"{snr:g}" if isinstance(snr, float) else snr
    side = {"snr": None if name == "clean" else snr}
    return {"name": name, "enrol": side, "test": side}


def _swept_conditions(
    plain: list[Condition], axes: dict[str, list[Any]]
) -> Iterator[tuple[Condition, dict[str, Any]]]:
    """The sweep's SNRs replace the conditions, and its lengths cut both sides of each."""
    if "snr" in axes:
        plain = [validated(Condition, _at_snr(snr), "sweep.snr") for snr in axes["snr"]]
    for condition in plain:
        values = {"snr" if "snr" in axes else "condition": condition.name}
        for seconds in axes.get("seconds", [None]):
            if seconds is None:
                yield condition, values
                continue
            cut = {"seconds": validated(Side, {"seconds": seconds}, "sweep.seconds").seconds}
            sides = (side.model_copy(update=cut) for side in (condition.enrol, condition.test))
            name = f"{condition.name} seconds={seconds}"
            yield Condition(name=name, enrol=next(sides), test=next(sides)), values | cut


def _config_problems(config: Config) -> Iterator[str]:
    corpus = config.corpus
    if config.name[0] in ". " or set(config.name) & set("/\\{}"):
        yield "name is a folder's name; leave out slashes, braces and a leading dot or space"
    if corpus.kind == "synthetic" and corpus.path:
        yield "corpus.path is set, but corpus.kind is synthetic; set the kind too"
    if corpus.kind in ("manifest", "kaldi") and not (corpus.path or corpus.folders):
        yield f"corpus.kind is {corpus.kind}; give corpus.path"
    if corpus.folders and corpus.kind != "kaldi":
        yield "corpus.folders is for corpus.kind kaldi; remove it"
    if config.enrolments and not (config.trials or config.dev_trials):
        yield "enrolments needs a trial list; set trials"
    if corpus.holdout and (config.trials or config.dev_trials or config.model):
        yield "corpus.holdout makes its own trials from training speakers; unset trials and model"
    if config.model and config.model.resolve().is_relative_to(config.results.resolve()):
        yield f"model lies in {config.results}, which this run rewrites; choose another name"
    for condition in config.conditions or []:
        if any(side.noise and not side.snrs for side in (condition.enrol, condition.test)):
            yield f"condition {condition.name} names a noise but no snr; give the snr"


def design(values: Mapping[str, Any]) -> Design:
    config = validated(Config, values, "the config")
    problems = list(_config_problems(config))
    axes = dict(dotted(config.sweep or {}))
    bad = [key for key, values in axes.items() if not (isinstance(values, list) and values)]
    refuse("the config", [f"sweep.{key} needs a list of values" for key in bad])
    system_axes = {key: values for key, values in axes.items() if key not in _CONDITION_KEYS}
    if config.model and system_axes:
        problems.append("a saved model's settings are fixed; sweep only snr and seconds")
    systems = [] if config.model else _systems(config, system_axes, problems)
    plain = config.conditions or [Condition(**_at_snr(s)) for s in [None, *config.noise.snrs]]
    conditions = list(_swept_conditions(plain, axes))
    snrs = config.noise.training_snrs
    if snrs is None:
        snrs = [snr for c in plain for side in (c.enrol, c.test) for snr in side.snrs]
    backends: list[str] = [b for b in dict.fromkeys(config.backends) if snrs or b == "clean"]
    if not backends and not config.model:
        problems.append("a multistyle back end needs noise; set noise.training_snrs, or use clean")
    named = {"system": [s.name for s in systems], "condition": [c.name for c, _ in conditions]}
    for kind, names in named.items():
        folded = [name.casefold() for name in names]
        twice = [name for name in names if folded.count(name.casefold()) > 1]
        problems += [f"{kind} {name} is listed twice; give each its own name" for name in twice]
    if len(systems) * len(conditions) > _MOST_ROWS:
        problems.append(f"systems times conditions is over the limit of {_MOST_ROWS}; sweep less")
    refuse("the config", problems)
    swept = {condition.name: values for condition, values in conditions}
    ordered = sorted(set(snrs), reverse=True)
    return Design(config, systems, [c for c, _ in conditions], swept, ordered, backends)

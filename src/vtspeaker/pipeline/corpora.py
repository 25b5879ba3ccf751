"""The config's corpus, read, inspected and divided."""

from pathlib import Path

from vtspeaker.config.schema import Config, KaldiFolders
from vtspeaker.corpus.inspection import Inspector
from vtspeaker.corpus.kaldi import read_kaldi
from vtspeaker.corpus.librispeech import read_librispeech
from vtspeaker.corpus.manifest import read_manifest
from vtspeaker.corpus.segments import Findings, Segment
from vtspeaker.corpus.splits import check_segments, hold_out, reserve_babble, with_sexes
from vtspeaker.corpus.synthetic import synthetic_segments
from vtspeaker.errors import InputError

_KALDI_ROLES = {"enrol": "known", "test": "questioned"}
_DEFAULT_HOLDOUT = 1 / 3


def describe(config: Config) -> str:
    corpus = config.corpus
    names = {"synthetic": "synthetic speech", "librispeech": "LibriSpeech"}
    name = corpus.description or names.get(corpus.kind) or (corpus.path or Path()).resolve().name
    if corpus.kind == "synthetic" and "synthetic" not in name:
        name += " (synthetic speech)"
    return name + (", held-out training speakers" if corpus.holdout else "")


def _is_undivided(config: Config) -> bool:
    """One Kaldi folder, which has no way to give splits."""
    corpus = config.corpus
    single = corpus.kind == "kaldi" and not corpus.folders and corpus.path is not None
    return single and Path(corpus.path or "", "wav.scp").exists()


def _read_kaldi(config: Config, findings: Findings) -> list[Segment]:
    root = config.corpus.path or Path()
    if _is_undivided(config):
        return read_kaldi(root, "eval" if config.model else "train", "", findings)
    if config.corpus.folders:
        folders = dict(config.corpus.folders)
    else:
        folders = {use: [use] for use in KaldiFolders.model_fields if (root / use).is_dir()}
    if not any(folders.values()):
        raise InputError(
            f"{root} has no wav.scp, and no folders named train and eval; correct corpus.path, or "
            "name the folders in corpus.folders"
        )
    segments = []
    for use, names in folders.items():
        split = "eval" if use in _KALDI_ROLES else use
        role = _KALDI_ROLES.get(use, "") if folders.get("enrol") else ""
        for name in names:
            try:
                segments += read_kaldi(root / name, split, role, findings)
            except InputError as error:
                findings.problems += error.problems
    return segments


def _read(config: Config, inspector: Inspector, findings: Findings) -> list[Segment]:
    path = config.corpus.path or config.librispeech.download_to
    if config.corpus.kind == "librispeech":
        return read_librispeech(path, config.librispeech, inspector.lengths, findings)
    if config.corpus.kind == "kaldi":
        return _read_kaldi(config, findings)
    required = ["id", "path", "speaker"] + ([] if config.model else ["split"])
    return read_manifest(path, required, findings)


def load_segments(
    config: Config, needs_babble: bool, inspector: Inspector, findings: Findings
) -> list[Segment]:
    """Sorted, so that the order of a file's rows changes nothing."""
    if config.corpus.kind == "synthetic":
        segments = synthetic_segments(config.synthetic, config.seed)
    else:
        segments = inspector.described(_read(config, inspector, findings), findings)
        lists = {"eval": config.trials, "dev": config.dev_trials}
        check_segments(segments, {split for split, path in lists.items() if path}, findings)
    segments = sorted(with_sexes(segments), key=lambda segment: (segment.speaker, segment.id))
    share = config.corpus.holdout
    undivided = _is_undivided(config) and not config.model
    if undivided and config.trials:
        raise InputError(
            "a trial list needs the training speakers apart; name the training and evaluation "
            "folders in corpus.folders"
        )
    if share or undivided:
        segments = hold_out(segments, share or _DEFAULT_HOLDOUT, config.seed)
    if undivided:
        segments = reserve_babble(segments) if needs_babble else segments
        findings.notes.append(
            "The folder gives no splits, so its speakers were divided by the seed; "
            "corpus.folders sets them."
        )
    return segments

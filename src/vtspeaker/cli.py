"""The `vtspeaker` command. Its imports are lazy, for a quick start."""

import argparse
import dataclasses
import json
import os
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import vtspeaker
from vtspeaker.errors import InputError, explain
lazy from vtspeaker.evaluation.figures import det_plot, render
lazy from vtspeaker.projects import create_project
lazy from vtspeaker.storage.atomic import replacing
lazy from vtspeaker.storage.embeddings import check_destination, write_embeddings


def _init(arguments: argparse.Namespace) -> None:
    create_project(arguments.folder)
    print(f"Created {arguments.folder}. There, `vtspeaker run` runs the experiment in config.yaml.")


def _run(options: Sequence[str]) -> None:
    elsewhere = {"-s", "--snakefile", "-h", "--help"} & {option.split("=")[0] for option in options}
    if not Path("Snakefile").exists() and not elsewhere:
        raise InputError("this is not an experiment folder; make one with `vtspeaker init DIR`")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *options])


def _recording(text: str) -> Path | tuple[Path, int]:
    """FILE, or FILE:CHANNEL."""
    sided = re.fullmatch(r"(.+):(\d+|[ab])", text, re.I)
    if sided is None or Path(text).exists():
        return Path(text)
    return Path(sided[1]), int(sided[2]) if sided[2].isdigit() else 1 + (sided[2].lower() == "b")


def _verify(arguments: argparse.Namespace) -> None:
    recogniser = vtspeaker.Recogniser(arguments.model)
    verdict, header = (
        recogniser.verify(arguments.enrol, arguments.test, arguments.sex),
        recogniser.header,
    )
    if arguments.json:
        print(json.dumps(dataclasses.asdict(verdict) | {"trained_on": header.trained_on}, indent=1))
        return
    favoured = "the same speaker" if verdict.log10_lr > 0 else "different speakers"
    print(f"log10 likelihood ratio: {verdict.log10_lr:+.2f}", end=" ")
    print(f"(favours {favoured})" if round(verdict.log10_lr, 2) else "(favours neither)")
    held = (
        "; the ratio is held at the bound" if verdict.log10_lr != verdict.unbounded_log10_lr else ""
    )
    print("bounds (ELUB): {:+.2f} to {:+.2f}".format(*verdict.bounds) + held)
    print(f"system: {header.system}, {header.backend} back end, trained on {header.trained_on}")
    print(f"calibrated on: {verdict.calibration_data}")
    for role, own in zip(
        ["enrol"] * len(arguments.enrol) + ["test"], verdict.recordings, strict=True
    ):
        speech = f"{own.speech_seconds:.1f} s of speech"
        print(f"{role}: {own.recording}: {speech}, estimated SNR {own.snr:.1f} dB")
    for warning in verdict.warnings:
        print(f"WARNING: {warning}")


def _refuse_overwriting(output: Path, *inputs: Path) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input too, and would be lost; choose another name")


def _extract(arguments: argparse.Namespace) -> None:
    _refuse_overwriting(arguments.out, arguments.model, arguments.manifest)
    check_destination(arguments.out, [])
    vectors = vtspeaker.extract_corpus(vtspeaker.Recogniser(arguments.model), arguments.manifest)
    write_embeddings(arguments.out, vectors)
    print(f"Wrote {len(vectors):,} i-vectors to {arguments.out}")


def _evaluate(arguments: argparse.Namespace) -> None:
    plot = arguments.plot or Path(f"{arguments.scores.name}.det.png")
    if plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{plot}: end the plot's name in .png, .pdf or .svg")
    result = vtspeaker.evaluate(arguments.scores, arguments.key)
    lines = (f"{name}\t{round(value, 6)}" for name, value in result.metrics.items())
    print(json.dumps(result.metrics, indent=1) if arguments.json else "\n".join(lines))
    if result.unused_scores:
        print(f"note: {result.unused_scores:,} scores are not in the key", file=sys.stderr)
    figure = det_plot(f"DET on {arguments.key.name}", {arguments.scores.name: (result.det, {})})
    with replacing(plot) as file:
        file.write(render(figure, plot.suffix[1:].lower()))
    print(f"The DET plot is {plot}", file=sys.stderr)


def _compare(arguments: argparse.Namespace) -> None:
    print(vtspeaker.compare(arguments.a, arguments.b).text())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("vtspeaker", description="Noise-robust speaker verification.")
    parser.add_argument("--version", action="version", version=version("vtspeaker"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: object, summary: str, **paths: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=summary, description=summary)
        own.set_defaults(handler=handler)
        for key, meaning in paths.items():
            own.add_argument(key, type=Path, metavar=key.upper(), help=meaning)
        return own

    model, experiment = "a saved system, from results/<name>/models", "a name or a results folder"
    command("init", _init, "make an experiment folder", folder="where to make it")
    command("run", None, "run this folder's experiment; all options go to Snakemake")
    verify = command("verify", _verify, "weigh whether recordings share a speaker", model=model)
    sided = "; FILE:2 picks a channel"
    verify.add_argument("enrol", type=_recording, nargs="+", metavar="ENROL", help=f"known{sided}")
    verify.add_argument("test", type=_recording, metavar="TEST", help=f"questioned{sided}")
    verify.add_argument("--sex", choices=["f", "m"], help="for a system with a model for each")
    corpus = "a table with id and path, or a Kaldi folder"
    command(
        "extract", _extract, "write i-vectors", model=model, manifest=corpus, out=".npz or .ark"
    )
    files = {"scores": "`enrol test score` lines", "key": "`enrol test target|nontarget` lines"}
    evaluate = command("evaluate", _evaluate, "measure a score file", **files)
    evaluate.add_argument("--plot", type=Path, help="the DET plot (default: SCORES.det.png, here)")
    for own in (verify, evaluate):
        own.add_argument("--json", action="store_true", help="print JSON")
    command("compare", _compare, "set two experiments side by side", a=experiment, b=experiment)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        if argv and argv[0] == "run":
            _run(argv[1:])
        arguments = _parser().parse_args(argv)
        arguments.handler(arguments)
    except (InputError, OSError) as error:
        print(f"error: {explain(error)}", file=sys.stderr)
        return 1
    return 0

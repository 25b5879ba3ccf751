"""Which tables and plots an experiment gets, and their files."""

import dataclasses
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from vtspeaker.arrays import Array
from vtspeaker.evaluation import provenance, tables
from vtspeaker.evaluation.claims import claim_tables
from vtspeaker.evaluation.figures import render, styled
from vtspeaker.evaluation.markup import Table, tsv
from vtspeaker.evaluation.plots import Plots
from vtspeaker.evaluation.report import report_page
from vtspeaker.evaluation.rows import Row
from vtspeaker.stages.outcomes import About, Outcome
from vtspeaker.storage.atomic import write_text
from vtspeaker.storage.published import file_name
from vtspeaker.storage.records import read_record, read_records
from vtspeaker.storage.saved_system import POOLED

Item = Table | tuple[str, bytes]


def _em_curves(outcomes: Sequence[Outcome]) -> dict[str, dict[str, Array]]:
    curves: dict[str, dict[str, Array]] = defaultdict(dict)
    for outcome in outcomes:
        titles = ["UBM, per frame", "T, per segment", f"PLDA ({outcome.backend}), per vector"]
        models = [(k, *own) for k, part in enumerate(outcome.models, 1) for own in part.items()]
        for part, branch, paths in models:
            name = outcome.system + (f", part {part}" if len(outcome.models) > 1 else "")
            name += "" if branch == POOLED else f", sex {branch}"
            for title, path in zip(titles[-len(paths) :], paths, strict=True):
                if name not in curves.get(title, {}):
                    record = read_record(path)
                    if "log_likelihoods" in record:  # a saved system has none
                        curves[title][name] = record["log_likelihoods"]
    return curves


def _snr_estimates(about: About, outcomes: Sequence[Outcome]) -> dict[float | None, Array]:
    estimates = defaultdict(list)
    for outcome in [outcome for outcome in outcomes if outcome.front_ends][:1]:
        for condition, record in zip(about.conditions, read_records(outcome.scores), strict=True):
            for snr, side in zip(condition.snrs, record["quality"][..., 1], strict=True):
                if snr is None or not math.isnan(snr):
                    estimates[snr].append(side[np.isfinite(side)])
    return {snr: np.concatenate(parts) for snr, parts in estimates.items()}


def present(
    folder: Path,
    about: About,
    outcomes: Sequence[Outcome],
    rows: Sequence[Row],
    sre10_tables: dict[str, list[Table]],
) -> Table:
    """Returns the table for the terminal. `sre10_tables` go by the stems of their files."""
    corpus, plots = about.corpus, Plots(rows, about.corpus)

    def written(stem: str, own: list[Table]) -> list[Item]:
        if own:
            write_text(folder / f"{stem}.md", "\n".join(table.markdown() for table in own))
            write_text(folder / f"{stem}.tex", "\n".join(table.latex() for table in own))
        return list(own)

    def drawn(stem: str, figure: Figure | None, *other_kinds: str) -> list[Item]:
        if figure is None:
            return []
        images = {kind: render(figure, kind) for kind in ("png", *other_kinds)}
        for kind, image in images.items():
            (folder / f"{stem}.{kind}").write_bytes(image)
        return [(figure.get_suptitle(), images["png"])]

    names = ({"system": r.system, "backend": r.backend, "condition": r.condition} for r in rows)
    lines = (own | row.values | {"corpus": corpus} for own, row in zip(names, rows, strict=True))
    write_text(folder / "metrics.tsv", tsv(lines))
    main, sections = tables.main_tables(rows, corpus), defaultdict(list)
    with styled():
        sections["Errors"] = [*written("table1", main), tables.trial_counts(rows)]
        sections["Errors"] += drawn("error_vs_snr", plots.error_against_snr(), "pdf")
        for stem, own in sre10_tables.items():
            sections["SRE 2010"] += written(stem, own)
        if about.config["sweep"]:
            write_text(
                folder / "sweep.tsv", tsv(r.swept | r.values | {"corpus": corpus} for r in rows)
            )
            sections["Sweep"] = written("sweep", [tables.sweep_table(rows, corpus)])
            sections["Sweep"] += drawn("sweep", plots.sweep(), "pdf")
        pairs = about.config["comparisons"]
        sections["Comparisons"] = written("comparisons", tables.comparisons(rows, pairs, corpus))
        sections["Claims"] = written("claims", claim_tables(rows, corpus))
        for condition, figure in plots.det():
            sections["DET curves"] += drawn(f"det_{file_name(condition)}", figure, "pdf")
        if rows[0].tippett.size:
            sections["Calibration"] = written(
                "calibration", tables.calibration_tables(rows, corpus)
            )
            sections["Calibration"] += drawn("tippett", plots.tippett())
            sections["Calibration"] += drawn("bayes_error", plots.bayes_error())
        if curves := _em_curves(outcomes):
            sections["Diagnostics"] += drawn("em_curves", plots.em_curves(curves))
        if estimates := _snr_estimates(about, outcomes):
            sections["Diagnostics"] += drawn("estimated_snr", plots.estimated_snr(estimates))
    record = {"commit": provenance.commit(), "versions": provenance.versions()}
    record |= {
        key: value for key, value in dataclasses.asdict(about).items() if key != "conditions"
    }
    write_text(folder / "provenance.json", json.dumps(record, indent=1) + "\n")
    write_text(folder / "report.html", report_page(record, sections))
    return main[1]

"""An experiment's plots. A system keeps its colour throughout, and multistyle is dashed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vtspeaker.arrays import Array
from vtspeaker.evaluation.curves import PRIOR_LOG_ODDS, TIPPETT_SHARES
from vtspeaker.evaluation.figures import add_legend, det_plot, panels
from vtspeaker.evaluation.rows import Row, by
from vtspeaker.evaluation.tables import TITLES, heading

_TRENDS = ("eer", "min_dcf_old")


class Plots:
    def __init__(self, rows: Sequence[Row], corpus: str) -> None:
        self.rows, self.corpus = rows, corpus
        self._colours = {name: f"C{k}" for k, name in enumerate(by(rows, "system"))}

    def _style(self, row: Row) -> dict[str, Any]:
        dashed = row.backend == "multistyle"
        return {"color": self._colours[row.system], "linestyle": "--" if dashed else "-"}

    def det(self) -> Iterator[tuple[str, Figure]]:
        for condition, rows in by(self.rows, "condition").items():
            curves = {row.name: (row.det, self._style(row)) for row in rows}
            yield condition, det_plot(f"DET ({heading(condition)}): {self.corpus}", curves)

    def _by_condition(self, title: str, draw: Callable[[Axes, Row], None], **labels: Any) -> Figure:
        conditions = by(self.rows, "condition")
        figure, all_axes = panels(f"{title}: {self.corpus}", len(conditions), 3)
        for axes, (condition, rows) in zip(all_axes, conditions.items(), strict=True):
            for row in rows:
                if row.tippett.size:
                    draw(axes, row)
            axes.set(title=heading(condition), **labels)
        add_legend(figure)
        return figure

    def tippett(self) -> Figure:
        def draw(axes: Axes, row: Row) -> None:
            axes.plot(row.tippett[0], TIPPETT_SHARES, gid=row.name, **self._style(row))
            axes.plot(row.tippett[1], 1 - TIPPETT_SHARES, **self._style(row))
            axes.axvline(0, color="0.5", linewidth=0.6)

        title = "Tippett plots (rising: targets below x; falling: non-targets above x)"
        return self._by_condition(
            title, draw, xlabel="log10 likelihood ratio", ylabel="Share of trials"
        )

    def bayes_error(self) -> Figure:
        def draw(axes: Axes, row: Row) -> None:
            odds = PRIOR_LOG_ODDS / np.log(10)
            axes.plot(odds, row.bayes[0], gid=row.name, **self._style(row))
            axes.plot(odds, row.bayes[1], alpha=0.4, linewidth=0.8, **self._style(row))
            axes.axhline(1, color="0.5", linewidth=0.6)

        labels = {"xlabel": "log10 prior odds", "ylabel": "Error / error of the prior alone"}
        return self._by_condition("Bayes error (faint: its minimum)", draw, ylim=(0, 1.3), **labels)

    def _trend(
        self, axes: Axes, metric: str, lines: Mapping[str, list[tuple[str, Row]]], coloured: bool
    ) -> None:
        """Each line is some rows, under the labels of their places on the x axis."""
        labels = list(dict.fromkeys(label for points in lines.values() for label, _ in points))
        for k, (name, points) in enumerate(lines.items()):
            places = np.array([labels.index(label) for label, _ in points], float)
            places += 0.25 * (k - (len(lines) - 1) / 2) / len(lines)
            keys = (metric, f"{metric}_low", f"{metric}_high")
            values = np.array([[row.values[key] for _, row in points] for key in keys])
            values *= 100 if metric == "eer" else 1
            style: dict[str, Any] = self._style(points[0][1]) | (
                {} if coloured else {"color": f"C{k}"}
            )
            axes.plot(places, values[0], marker="o", markersize=3, gid=name, **style)
            axes.vlines(places, values[1], values[2], color=style["color"], alpha=0.3)
        axes.set_xticks(range(len(labels)), labels)
        axes.set(ylabel=TITLES[metric], ylim=(0, None))

    def error_against_snr(self) -> Figure | None:
        rows = sorted((r for r in self.rows if r.snr is not None), key=lambda r: -(r.snr or 0))
        if len({row.snr for row in rows}) < 2:
            return None
        lines = {
            name: [(f"{row.snr:g}" if row.noisy else "clean", row) for row in own]
            for name, own in by(rows, "name").items()
        }
        figure, all_axes = panels(f"Error against SNR, with 95% intervals: {self.corpus}", 2)
        for axes, metric in zip(all_axes, _TRENDS, strict=True):
            self._trend(axes, metric, lines, coloured=True)
            axes.set_xlabel("SNR (dB)")
        add_legend(figure)
        return figure

    def sweep(self) -> Figure:
        """Against the first swept key: a panel for each condition, a line for all else."""
        keys = list(dict.fromkeys(key for row in self.rows for key in row.swept))
        swept = [key for key in keys if key not in ("system", "backend", "condition")]
        across = next(iter(swept), "system")
        groups: dict[str, dict[str, list[tuple[str, Row]]]] = {}
        for row in self.rows:
            rest = {key: value for key, value in row.swept.items() if key != across}
            panel = ", ".join(f"{k} {rest.pop(k)}" for k in ("condition", "snr") if k in rest)
            line = ", ".join(f"{k}={v}" if k in swept else str(v) for k, v in rest.items())
            point = str(row.swept.get(across, "n/a")), row
            groups.setdefault(panel, {}).setdefault(line, []).append(point)
        figure, all_axes = panels(f"Sweep, with 95% intervals: {self.corpus}", len(groups))
        for axes, (panel, lines) in zip(all_axes, groups.items(), strict=True):
            self._trend(axes, "eer", lines, coloured=False)
            axes.set(title=panel, xlabel=across)
        add_legend(figure)
        return figure

    def em_curves(self, curves: Mapping[str, Mapping[str, Array]]) -> Figure:
        figure, all_axes = panels(f"EM training: {self.corpus}", len(curves), 3)
        names = list(dict.fromkeys(name for own in curves.values() for name in own))
        for axes, (model, own) in zip(all_axes, curves.items(), strict=True):
            for name, values in own.items():
                colour = f"C{names.index(name)}"
                axes.plot(values - values[0], marker="o", markersize=3, gid=name, color=colour)
            axes.set(title=model, xlabel="Iterations done", ylabel="Gain in log-likelihood")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        add_legend(figure)
        return figure

    def estimated_snr(self, estimates: Mapping[float | None, Array]) -> Figure:
        """Keyed by the SNR that was mixed in, or None."""
        figure, (axes,) = panels(f"Estimated against true SNR: {self.corpus}")
        snrs = sorted(snr for snr in estimates if snr is not None)
        places = [*snrs, max(snrs, default=0) + 10][: len(estimates)]
        values = [estimates[snr] for snr in [*snrs, None][: len(estimates)]]
        labels = [*(f"{snr:g}" for snr in snrs), "none added"][: len(estimates)]
        axes.boxplot(values, positions=places, widths=1.5, tick_labels=labels, sym=".")
        axes.plot(snrs, snrs, "x-", color="C0", gid="true SNR")
        axes.set(xlabel="SNR of the mixed-in noise (dB)", ylabel="Estimated SNR (dB)")
        axes.set_xlim(places[0] - 3, places[-1] + 3)
        add_legend(figure)
        return figure

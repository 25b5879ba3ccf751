"""The frame that all plots share, and the DET plot."""

import io
import math
import warnings
from collections.abc import Mapping
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from vtspeaker.arrays import Array

# A dollar sign in a user's name is a dollar sign.
_STYLE: Any = {"text.parse_math": False, "axes.grid": True, "grid.alpha": 0.3, "font.size": 9}
_PERCENTS = np.array([0.01, 0.1, 1, 2, 5, 10, 20, 40, 60, 80])


def styled() -> Any:
    return matplotlib.rc_context(_STYLE)


def panels(title: str, count: int = 1, height: float = 3.6) -> tuple[Figure, list[Axes]]:
    columns = min(count, 2)
    rows = math.ceil(count / columns)
    figure = Figure((4.6 * columns + 2.4, height * rows + 0.3), layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(rows, columns, k + 1) for k in range(count)]


def add_legend(figure: Figure) -> None:
    """Labels are passed by hand, since Matplotlib hides those that begin with an underscore."""
    lines = {line.get_gid(): line for axes in figure.axes for line in axes.lines if line.get_gid()}
    labels = [str(label)[:60] for label in lines]
    figure.legend(lines.values(), labels, loc="outside right center", frameon=False)


def render(figure: Figure, kind: str) -> bytes:
    out = io.BytesIO()
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        undated = {"CreationDate": None} if kind == "pdf" else None
        figure.savefig(out, format=kind, dpi=110, metadata=undated)
    return out.getvalue()


def det_plot(title: str, curves: Mapping[str, tuple[Array, dict[str, str]]]) -> Figure:
    """Each curve is its false alarm and miss rates, with its line style."""
    with styled():
        figure, (axes,) = panels(title, height=4.6)
        for name, (rates, style) in curves.items():
            axes.plot(*ndtri(np.clip(rates, 1e-7, 1 - 1e-7)), gid=name, **style)  # type: ignore[arg-type]
        ticks, labels = ndtri(_PERCENTS / 100), [f"{percent:g}" for percent in _PERCENTS]
        axes.plot(ticks, ticks, color="0.7", linewidth=0.6)
        axes.set_xticks(ticks, labels)
        axes.set_yticks(ticks, labels)
        axes.set(xlim=ticks[[0, -2]], ylim=ticks[[1, -1]])
        axes.set(xlabel="False alarm probability (%)", ylabel="Miss probability (%)")
        add_legend(figure)
    return figure

"""Tables as Markdown, LaTeX and TSV. Whatever a cell holds stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

FEW = "†"
_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    FEW: r"\dag{}",
}


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_|\[\]<>&#$~]", r"\\\g<0>", text)


def _latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in text)


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: list[str]
    rows: list[list[str]]

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        body = "\n".join(f"| {' | '.join(map(_markdown, line))} |" for line in lines)
        return f"### {_markdown(self.title)}\n\n{body}\n\n{_markdown(self.caption)}\n"

    def latex(self) -> str:
        header, *rows = (" & ".join(map(_latex, r)) + r" \\" for r in [self.header, *self.rows])
        lines = [
            r"\begin{table*}\centering\footnotesize",
            rf"\caption{{{_latex(self.title)}. {_latex(self.caption)}}}",
            rf"\begin{{tabular}}{{{'l' * len(self.header)}}}\hline",
            header + r"\hline",
            *rows,
            r"\hline\end{tabular}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"

    def text(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        body = ["  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines]
        return "\n".join([self.title, "", *body, "", self.caption])


def _spreadsheet_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    text = str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(
        r"-[\d.]+", text
    )
    return f"'{text}" if is_formula else text


def tsv(rows: Iterable[Mapping[str, object]]) -> str:
    rows, out = list(rows), io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.DictWriter(out, names, delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _spreadsheet_cell(value) for name, value in r.items()} for r in rows)
    return out.getvalue()

"""The files of `cuspid compare`: one table as Markdown, CSV and LaTeX, and its plots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cuspid.bundle import Figure
from cuspid.evaluation.comparison import Result
from cuspid.reports.csv_file import csv_text
from cuspid.reports.research import plots
from cuspid.reports.research.names import title_of
from cuspid.training.card import describe

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


@dataclass(frozen=True)
class Row:
    name: str
    result: Result
    paper: dict[str, float]
    leaky: bool
    point: tuple[str, int] | None = None
    """The learning curve that it lies on, and its number of training pictures."""


def comparison_files(
    title: str, rows: Sequence[Row], columns: Sequence[str], method: str
) -> dict[str, str]:
    """File name to content. The paired tests are those of the first column."""
    cells, tested = _cells(rows, columns), columns[0]
    measured = [row for row in rows if tested in row.result.figures]
    files = {
        "table.md": _markdown(title, cells, method),
        "table.tex": _latex(title, cells, method),
        "table.csv": _csv(rows, tested),
        "comparison.svg": plots.forest(
            {_name(row): row.result.figures[tested] for row in measured},
            {_name(row): row.paper[tested] for row in measured if tested in row.paper},
            title_of(tested),
        ),
    }
    curves: dict[str, dict[int, Figure]] = {}
    for row in measured:
        if row.point:
            curves.setdefault(row.point[0], {})[row.point[1]] = row.result.figures[tested]
    if curves := {name: curve for name, curve in curves.items() if len(curve) > 1}:
        files["learning-curve.svg"] = plots.learning_curve(curves, title_of(tested))
    return files


def _name(row: Row) -> str:
    return f"{row.name} (leaky)" if row.leaky else row.name


def _cells(rows: Sequence[Row], columns: Sequence[str]) -> list[list[str]]:
    table = [["Model", *map(_name, rows)]]
    for name in columns:
        figures = [row.result.figures.get(name) for row in rows]
        table.append([title_of(name), *(describe(one) if one else "" for one in figures)])
        table.append(["Paper", *(f"{r.paper[name]:.3f}" if name in r.paper else "" for r in rows)])
        if name == columns[0]:
            tests = [(row.result.difference, row.result.p_value) for row in rows]
            table.append(["Difference", *(describe(gap) if gap else "" for gap, _ in tests)])
            table.append(["p (Holm)", *("" if p is None else f"{p:.3f}" for _, p in tests)])
    return [list(row) for row in zip(*(column for column in table if any(column[1:])), strict=True)]


def _markdown(title: str, cells: list[list[str]], method: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(text.split()))

    header, *body = (f"| {' | '.join(map(plain, row))} |" for row in cells)
    rule = "|---" * len(cells[0]) + "|"
    return "\n".join([f"# {plain(title)}", "", header, rule, *body, "", plain(method), ""])


def _latex(title: str, cells: list[list[str]], method: str) -> str:
    def plain(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(_LATEX))

    header, *body = (" & ".join(map(plain, row)) + r" \\" for row in cells)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        r"\begin{table}",
        rf"\caption{{{plain(title)}. {plain(method)}}}",
        rf"\resizebox{{\linewidth}}{{!}}{{\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}",
        *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _csv(rows: Sequence[Row], tested: str) -> str:
    """Every figure, not only the table's."""
    lines: list[Sequence[object]] = [("model", "figure", "value", "low", "high", "paper", "p_holm")]
    for row in rows:
        name, result = _name(row), row.result
        for metric, figure in result.figures.items():
            lines.append(
                (name, metric, figure.value, figure.low, figure.high, row.paper.get(metric), None)
            )
        if gap := result.difference:
            lines.append(
                (
                    name,
                    f"difference in {tested}",
                    gap.value,
                    gap.low,
                    gap.high,
                    None,
                    result.p_value,
                )
            )
    return csv_text(lines)

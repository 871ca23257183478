"""An experiment's tables as Markdown, LaTeX and CSV. No torch here."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import groupby

from sparta.experiments.differences import shown
from sparta.experiments.rows import ResultRow, columns_of
from sparta.experiments.tables import Cell, PrintedTable, axes_of, labels_of, scores_of
from sparta.formats.table_writers import csv_cell
from sparta.languages import NAMES
from sparta.runtime.text_tables import Bold, text_table

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {"±": r"$\pm$", "†": r"$\dagger$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"}
_MOST_COLUMNS_IN_HALF_A_PAGE = 5


def markdown(tables: Sequence[PrintedTable], title: str, note: str) -> str:
    def text(cell: Cell) -> str:
        whole = f"{cell.text} {cell.mark}".strip()
        return Bold(whole) if cell.is_best else whole

    parts = [f"# {title}"]
    for table in tables:
        header = [" ".join(pair).strip() for pair in table.header]
        lines = [list(map(text, line)) for block in table.blocks for line in block]
        parts += [text_table([header, *lines], table.names, markdown=True), table.caption]
    return "\n\n".join(filter(None, [*parts, note])) + "\n"


def latex(tables: Sequence[PrintedTable], note: str) -> str:
    comments = [f"% {line}" for line in (r"Needs \usepackage{adjustbox,booktabs}.", note) if line]
    return "\n".join([*comments, *(line for table in tables for line in _latex(table)), ""])


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^<>|\[*±†↑↓&%$#_{}]", lambda m: _LATEX.get(m[0], f"\\{m[0]}"), text)


def _latex(table: PrintedTable) -> list[str]:
    def text(cell: Cell) -> str:
        figure = rf"\textbf{{{_escaped(cell.text)}}}" if cell.is_best else _escaped(cell.text)
        # The mark takes no room, so that the figures of a column stay aligned.
        return figure + rf"\rlap{{{_escaped(cell.mark)}}}" * bool(cell.mark)

    groups, rules, done = [], "", 0
    for name, own in groupby(group for group, _ in table.header):
        width, heading = len(list(own)), _escaped(NAMES.get(name, name).capitalize())
        groups.append(rf"\multicolumn{{{width}}}{{c}}{{{heading}}}")
        rules += rf"\cmidrule(lr){{{done + 1}-{done + width}}}" * bool(name)
        done += width
    body = [" & ".join(groups) + r" \\", rules] if rules else []
    body.append(" & ".join(_escaped(name) for _, name in table.header) + r" \\")
    for block in table.blocks:
        body += [r"\midrule", *(" & ".join(map(text, line)) + r" \\" for line in block)]
    shape = "l" * table.names + "r" * (done - table.names)
    kind = "table*" if done > _MOST_COLUMNS_IN_HALF_A_PAGE else "table"
    return [
        *(rf"\begin{{{kind}}}", r"\centering", r"\begin{adjustbox}{max width=\linewidth}"),
        *(rf"\begin{{tabular}}{{{shape}}}", r"\toprule", *body, r"\bottomrule", r"\end{tabular}"),
        r"\end{adjustbox}",
        rf"\caption{{{_escaped(' '.join(f'{table.title}. {table.caption}'.split()))}}}",
        rf"\end{{{kind}}}",
    ]


def spreadsheet(rows: Sequence[ResultRow], by_label: bool = False) -> str:
    """Every row, chosen or not, with unrounded figures."""
    axes, columns, text = axes_of(rows), columns_of(rows), io.StringIO()
    first = [(column, part) for column in columns for part in ("mean", "std")]
    parts = ("precision", "recall") if by_label else ("precision", "recall", "p_value")
    last = [(column, part) for column in columns for part in parts]
    writer = csv.writer(text, lineterminator="\n")
    header = [*["label"] * by_label, "stage", *axes, *map("_".join, first)]
    header += ["seeds", "chosen", "only_o_seeds", *map("_".join, last), "subtask", "folder"]
    writer.writerow(map(csv_cell, header))
    for row in rows:
        for label in labels_of([row], columns) if by_label else [None]:
            scores = scores_of(row, label)
            figures = [scores[k].get(part) if k in scores else None for k, part in first + last]
            line = [*[label] * by_label, row["stage"]]
            line += [shown(row["variant"].get(axis, "")) for axis in axes]
            counts = [row["seeds"], shown(row["chosen"]), row["only_o_seeds"]]
            rest = [*figures[: len(first)], *counts, *figures[len(first) :], row["subtask"]]
            writer.writerow([*map(csv_cell, line), *rest, csv_cell(row["folder"])])
    return text.getvalue()

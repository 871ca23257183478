"""Tables for a terminal or a Markdown page."""

import re
from collections.abc import Sequence


class Bold(str):
    """A cell that Markdown shows in bold."""


def text_table(rows: Sequence[Sequence[str]], names: int = 1, markdown: bool = False) -> str:
    """The first row is the header. The first `names` columns are aligned left, the rest right."""
    if markdown:
        rows = [list(map(_in_markdown, row)) for row in rows]
    widths = [max(3 * markdown, *map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        [*map(str.ljust, row[:names], widths), *map(str.rjust, row[names:], widths[names:])]
        for row in rows
    ]
    if not markdown:
        return "\n".join("  ".join(line).rstrip() for line in lines)
    lines.insert(1, ["-" * (w - 1) + ("-" if i < names else ":") for i, w in enumerate(widths)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _in_markdown(cell: str) -> str:
    text = re.sub(r"([\\|<*`\[])", r"\\\1", " ".join(cell.split()))
    return f"**{text}**" if isinstance(cell, Bold) else text

"""The tables and the page, written in one pass over the tagged articles."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from sparta.document import Document
from sparta.extraction.rows import SPAN_COLUMNS, Mentions, span_rows
from sparta.formats.json_lines import whole_text
from sparta.formats.table_writers import WRITERS, AddRow, as_text
from sparta.pages.extraction_page import ExtractionPage
from sparta.runtime.storage import atomic_path

PAGE = "report.html"
_SKIPPED_IN_SUMMARY = 100


def write_outputs(
    articles: Iterable[Document],
    out: Path,
    mentions: Mentions,
    formats: Sequence[str],
    models: Sequence[str],
) -> dict[str, Any]:
    """Write every file, and return the counts. No file appears before it is whole."""
    counts: Counter[str] = Counter()
    labels = dict.fromkeys(mentions.labels, 0)
    first_skipped: list[dict[str, str]] = []
    files: list[str] = []
    with ExitStack() as stack:

        def open_table(name: str, columns: Sequence[str]) -> list[AddRow]:
            files.extend(f"{name}.{format}" for format in formats)
            drafts = {f: stack.enter_context(atomic_path(out / f"{name}.{f}")) for f in formats}
            return [stack.enter_context(WRITERS[f](path, columns)) for f, path in drafts.items()]

        def add(name: str, rows: Iterable[Sequence[Any]]) -> None:
            for row in rows:
                counts[name] += 1
                for write in tables[name]:
                    write(row)

        tables = {
            "mentions": open_table("mentions", mentions.columns),
            "spans": open_table("spans", SPAN_COLUMNS),
        }
        page = stack.enter_context(closing(ExtractionPage(mentions.labels)))
        for article in articles:
            counts["articles"] += 1
            if article.problem:
                if "skipped" not in tables:
                    tables["skipped"] = open_table("skipped", ("id", "reason"))
                add("skipped", [(article.id, article.problem)])
                if len(first_skipped) < _SKIPPED_IN_SUMMARY:
                    id, reason = map(whole_text, (as_text(article.id), article.problem))
                    first_skipped.append({"id": id, "reason": reason})
            elif article.is_protest is False:
                counts["filtered"] += 1
            else:
                counts["tagged"] += 1
                add("spans", span_rows(article))
                add("mentions", mentions.rows(article))
                page.add(article)
                for span in article.spans:
                    labels[span.label] += 1
        summary = {
            "models": list(models),
            **{name: counts[name] for name in ("articles", "tagged", "filtered", "skipped")},
            "has_filter": mentions.filters,
            **{name: counts[name] for name in ("mentions", "spans")},
            "labels": labels,
            "first_skipped": first_skipped,
            "files": [*files, PAGE],
        }
        stack.enter_context(atomic_path(out / PAGE)).write_bytes(page.render(summary))
    return summary

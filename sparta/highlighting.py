"""Text with coloured spans. A span is anything with `start`, `end`, `label` and `text`."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any

# In reading order: what happened, who did it, against whom, where and when.
_LABELS = {
    "trigger": ("Triggers", "#e5484d"),
    "participant": ("Participants", "#3b82f6"),
    "organizer": ("Organisers", "#9b5de5"),
    "target": ("Targets", "#f08c00"),
    "place": ("Places", "#2fa360"),
    "fname": ("Facilities", "#12a5b8"),
    "etime": ("Times", "#a39316"),
}


def in_reading_order(labels: Iterable[str]) -> list[str]:
    present = set(labels)
    return [label for label in _LABELS if label in present] + sorted(present - _LABELS.keys())


def colour_of(label: str) -> str:
    if label in _LABELS:
        return _LABELS[label][1]
    return f"hsl({zlib.crc32(label.encode()) % 360} 60% 48%)"


def heading_of(label: str) -> str:
    return _LABELS[label][0] if label in _LABELS else label


def segments(text: str, spans: Sequence[Any]) -> Iterator[Any]:
    """The whole text in order, as spans and the plain stretches between them."""
    position = 0
    for span in spans:
        if span.start > position:
            yield text[position : span.start]
        yield span
        position = span.end
    if position < len(text):
        yield text[position:]


def notebook_html(text: str, spans: Sequence[Any], note: str | None = None) -> str:
    """Styles are inline, since notebooks strip style sheets. The classes keep `$5` from MathJax."""
    body = "".join(
        escape(part) if isinstance(part, str) else _mark(part) for part in segments(text, spans)
    )
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="line-height:2.1;white-space:pre-wrap;max-width:52em">{body}'
        + (f"<em>{escape(note)}</em>" if note else "")
        + "</div>"
    )


def _mark(span: Any) -> str:
    colour = colour_of(span.label)
    tint = f"{colour}30" if colour.startswith("#") else colour.replace(")", " / 19%)")
    title = "" if span.confidence is None else f' title="confidence {span.confidence:.2f}"'
    return (
        f'<mark{title} style="background:{tint};color:inherit;padding:.15em .3em;'
        f'border-radius:.3em;border-bottom:2px solid {colour}">{escape(span.text)}'
        '<small style="font-size:.65em;font-weight:bold;margin-left:.5em;opacity:.7">'
        f"{escape(span.label)}</small></mark>"
    )

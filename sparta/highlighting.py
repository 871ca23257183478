"""Text with coloured spans. A span is anything with `start`, `end`, `label` and `text`."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any, TypedDict


class Legend(TypedDict):
    name: str
    """The label in plain words."""
    heading: str
    colour: str


TRIGGER = "trigger"
# In reading order: what happened, who did it, against whom, where and when.
_LABELS = {
    "trigger": Legend(name="trigger", heading="Triggers", colour="#e5484d"),
    "participant": Legend(name="participant", heading="Participants", colour="#3b82f6"),
    "organizer": Legend(name="organiser", heading="Organisers", colour="#9b5de5"),
    "target": Legend(name="target", heading="Targets", colour="#f08c00"),
    "place": Legend(name="place", heading="Places", colour="#2fa360"),
    "fname": Legend(name="facility", heading="Facilities", colour="#12a5b8"),
    "etime": Legend(name="time", heading="Times", colour="#a39316"),
}


def in_reading_order(labels: Iterable[str]) -> list[str]:
    present = set(labels)
    return [label for label in _LABELS if label in present] + sorted(present - _LABELS.keys())


def legend(labels: Iterable[str]) -> dict[str, Legend]:
    return {label: legend_of(label) for label in in_reading_order(labels)}


def legend_of(label: str) -> Legend:
    colour = f"hsl({zlib.crc32(label.encode()) % 360} 60% 48%)"
    return _LABELS.get(label) or Legend(name=label, heading=label, colour=colour)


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
    shown = legend_of(span.label)
    colour = shown["colour"]
    tint = f"{colour}30" if colour.startswith("#") else colour.replace(")", " / 19%)")
    title = "" if span.confidence is None else f' title="confidence {span.confidence:.2f}"'
    return (
        f'<mark{title} style="background:{tint};color:inherit;padding:.15em .3em;'
        f'border-radius:.3em;border-bottom:2px solid {colour}">{escape(span.text)}'
        '<small style="font-size:.65em;font-weight:bold;margin-left:.5em;opacity:.7">'
        f"{escape(shown['name'])}</small></mark>"
    )

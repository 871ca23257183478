"""An article on its way through `extract`: as read, then with what the model found in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from sparta.document import Document, Span

MAX_CHARACTERS = 2_000_000
EMPTY = "The text is empty."


@dataclass(frozen=True, slots=True, repr=False)
class Article:
    id: Any
    text: str = ""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """The input's other columns, unchanged."""
    problem: str | None = None
    """Why the article could not be tagged."""
    spans: tuple[Span, ...] = ()
    sentences: tuple[tuple[int, int], ...] = ()
    """Each sentence's start and end in the text."""
    is_protest: bool | None = None
    probability: float | None = None
    """The verdict of a model with a document head, and its probability of a protest."""

    def with_prediction(self, document: Document) -> "Article":
        return replace(
            self,
            spans=() if document.label == 0 else tuple(document.spans),
            sentences=tuple(
                (s.offsets[0][0], s.offsets[-1][1]) for s in document.sentences if s.offsets
            ),
            is_protest=None if document.label is None else bool(document.label),
            probability=document.probability,
        )

    def to_json(self) -> dict[str, Any]:
        spans = [
            (s.label, s.text, s.sentence, s.words.start, s.words.stop, s.start, s.end, s.confidence)
            for s in self.spans
        ]
        return {f.name: getattr(self, f.name) for f in fields(self)} | {"spans": spans}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Article":
        spans = tuple(
            Span(label, text, sentence, range(first, stop), *rest)
            for label, text, sentence, first, stop, *rest in stored["spans"]
        )
        return replace(cls(**stored), spans=spans, sentences=tuple(map(tuple, stored["sentences"])))

    def __repr__(self) -> str:
        found = self.problem or ", ".join(f"{span.label}: {span.text!r}" for span in self.spans)
        return f"<Article {self.id!r}: {found or 'no spans'}>"

    def _repr_html_(self) -> str:
        from sparta.pages.highlighting import notebook_html

        return notebook_html(self.text, self.spans, self.problem)


def checked_article(id: Any, text: Any, meta: Mapping[str, Any] | None = None) -> Article:
    """An article for whatever stood where its text should be, with its problem if it has one."""
    if text is None or (isinstance(text, str) and not text.strip()):
        problem = EMPTY
    elif not isinstance(text, str):
        problem = f"The text is not a string but {text!r:.40}."
    elif len(text) > MAX_CHARACTERS:
        problem = f"The text is over {MAX_CHARACTERS:,} characters long. Split it into articles."
    else:
        return Article(id, without_surrogates(text), meta or {})
    return Article(id, meta=meta or {}, problem=problem)


def without_surrogates(text: str) -> str:
    """Half an emoji, as JSON cut short holds, becomes U+FFFD. Offsets stay as they were."""
    return text.encode("utf-32", "surrogatepass").decode("utf-32", "replace")

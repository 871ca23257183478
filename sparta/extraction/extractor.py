"""A trained model as a function from raw text to spans."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.columns import LANGUAGE_NAMES, value_under
from sparta.formats.memory import Given, as_article, items_of
from sparta.formats.splitting import split_document, with_headline
from sparta.languages import known_code, known_or_as_typed, language_code
from sparta.models.picking import newest_run
from sparta.runtime.paths import Paths
from sparta.runtime.progress import say
from sparta.subtasks import SPANS


class Extractor:
    """Finds protest spans in raw text. Without a model, it takes the newest run that tags spans.

    >>> article = Extractor("runs/demo")("Teachers marched in Lima on Monday.")  # doctest: +SKIP
    >>> article.spans  # doctest: +SKIP
    """

    def __init__(
        self,
        model: Paths = None,
        *,
        lang: str | None = None,
        fast: bool = False,
        force: bool = False,
    ) -> None:
        from sparta.inference.predictor import Predictor

        self.lang = language_code(lang) if lang else None
        if not model:
            model = newest_tagger(for_sample=False)
        self.predictor = Predictor(model, fast=fast, force=force)
        self.predictor.require(SPANS)
        if any(description.trained_on_sample for description in self.predictor.descriptions):
            say("This model learnt from the bundled fictional sample. It is unfit for real news.")

    @property
    def filters(self) -> bool:
        """Whether the model also decides which articles report a protest."""
        return any(description.documents for description in self.predictor.descriptions)

    def __call__(self, text: Given) -> Document:
        if not isinstance(text, str | Mapping | Document):
            raise InputError(
                f"Expected one text, not a {type(text).__name__}. Pass several texts to "
                "`.stream(texts)`, and files to `sparta.extract(paths, out=...)`."
            )
        return next(self.stream([text]))

    def stream(self, texts: Iterable[Given]) -> Iterator[Document]:
        """One result for each text, row or document, in order. Batches them.

        One that has no id gets its position.
        """
        articles = (as_article(item, index) for index, item in enumerate(items_of(texts)))
        for article in self.predictor.predict(map(self._split, articles)):
            if article.problem:
                article = replace(article, label=None, probability=None)
            elif article.is_protest is False:
                article = _without_spans(article)
            yield article

    def _split(self, article: Document) -> Document:
        article = split_document(replace(article, lang=self.lang or _language_of(article)))
        if not article.sentences and not article.problem:
            return replace(article, problem="The text has no words.")
        return with_headline(article)


def _without_spans(article: Document) -> Document:
    blank = tuple(replace(s, tags=("O",) * len(s.words)) for s in article.sentences)
    headline = article.headline and _without_spans(article.headline)
    return replace(article, sentences=blank, headline=headline)


def newest_tagger(for_sample: bool) -> Path:
    model = newest_run(SPANS, for_sample)
    say(f"Using {model}, the newest finished run that tags spans.")
    return model


def _language_of(article: Document) -> str | None:
    return article.lang or known_code(
        known_or_as_typed(value_under(article.meta, LANGUAGE_NAMES) or "")
    )

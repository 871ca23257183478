"""A trained model as a function from raw text to spans."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.articles import checked_article
from sparta.formats.splitting import split_document
from sparta.languages import known_code, known_or_as_typed, language_code
from sparta.models.picking import newest_run
from sparta.runtime.paths import Paths
from sparta.runtime.progress import say
from sparta.subtasks import SPANS

_LANGUAGE_COLUMNS = ("lang", "language", "idioma")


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

    def __call__(self, text: str) -> Document:
        if not isinstance(text, str):
            raise InputError(
                f"Expected one text, not a {type(text).__name__}. Pass several texts to "
                "`.stream(texts)`, and files to `sparta.extract(paths, out=...)`."
            )
        return next(self.stream([text]))

    def stream(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """One result for each text, in order, with its position as its id. Batches them."""
        numbered = enumerate([texts] if isinstance(texts, str) else texts)
        articles = (t if isinstance(t, Document) else checked_article(n, t) for n, t in numbered)
        for article in self.predictor.predict(map(self._split, articles)):
            if article.problem:
                article = replace(article, label=None, probability=None)
            elif article.is_protest is False:
                blank = (replace(s, tags=("O",) * len(s.words)) for s in article.sentences)
                article = replace(article, sentences=tuple(blank))
            yield article

    def _split(self, article: Document) -> Document:
        article = split_document(replace(article, lang=self.lang or _language_of(article)))
        if not article.sentences and not article.problem:
            return replace(article, problem="The text has no words.")
        return article


def newest_tagger(for_sample: bool) -> Path:
    model = newest_run(SPANS, for_sample)
    say(f"Using {model}, the newest finished run that tags spans.")
    return model


def _language_of(article: Document) -> str | None:
    for column, value in article.meta.items():
        if column.lower() in _LANGUAGE_COLUMNS and isinstance(value, str):
            return known_code(known_or_as_typed(value))
    return None

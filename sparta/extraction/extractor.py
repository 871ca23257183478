"""A trained model as a function from raw text to spans."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.extraction.article import Article, checked_article
from sparta.formats.splitting import split
from sparta.languages import language_code
from sparta.progress import say
from sparta.training.picking import newest_run

Models = str | Path | Sequence[str | Path] | None
_LANGUAGE_COLUMNS = ("lang", "language", "idioma")


class Extractor:
    """Finds protest spans in raw text. Without a model, it takes the newest run that tags spans.

    >>> article = Extractor("runs/demo")("Teachers marched in Lima on Monday.")  # doctest: +SKIP
    >>> article.spans  # doctest: +SKIP
    """

    def __init__(
        self,
        model: Models = None,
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
        self.predictor.require(4)
        if any(description.trained_on_sample for description in self.predictor.descriptions):
            say("This model learnt from the bundled fictional sample. It is unfit for real news.")

    @property
    def filters(self) -> bool:
        """Whether the model also decides which articles report a protest."""
        return any(description.documents for description in self.predictor.descriptions)

    def __call__(self, text: str) -> Article:
        if not isinstance(text, str):
            raise InputError(
                f"Expected one text, not a {type(text).__name__}. Pass several texts to "
                "`.stream(texts)`, and files to `sparta.extract(paths, out=...)`."
            )
        return next(self.stream([text]))

    def stream(self, texts: Iterable[str | Article]) -> Iterator[Article]:
        """One result for each text, in order, with its position as its id. Batches them."""
        waiting: deque[Article] = deque()

        def documents() -> Iterator[Document]:
            for number, text in enumerate([texts] if isinstance(texts, str) else texts):
                article = text if isinstance(text, Article) else checked_article(number, text)
                lang = self.lang or _language_of(article)
                sentences = split(article.text, lang) if article.text else ()
                if not sentences and not article.problem:
                    article = replace(article, problem="The text has no words.")
                waiting.append(article)
                yield Document(sentences, id=article.id, lang=lang, text=article.text)

        for document in self.predictor.predict(documents()):
            article = waiting.popleft()
            yield article if article.problem else article.with_prediction(document)


def newest_tagger(for_sample: bool) -> Path:
    model = newest_run(4, for_sample)
    say(f"Using {model}, the newest finished run that tags spans.")
    return model


def _language_of(article: Article) -> str | None:
    for column, value in article.meta.items():
        if column.lower() in _LANGUAGE_COLUMNS and isinstance(value, str):
            try:
                return language_code(re.split("[-_]", value)[0])
            except InputError:
                return None
    return None

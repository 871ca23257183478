"""Documents that score a run, and never train it or choose its epoch. No torch here."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sparta.corpus.stages import document_of
from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.case import write_case
from sparta.formats.overlap import HeldOut, fingerprint
from sparta.formats.reading import read, subtask_of
from sparta.formats.sources import write_sources
from sparta.pretraining.texts import articles_in, family_of
from sparta.progress import say
from sparta.storage import atomic_path
from sparta.training.settings import FinetuneSettings
from sparta.training.sources import Sources
from sparta.training.splits import dev_indices


def holdout_of(order: Mapping[str, Any]) -> list[Document]:
    """The named files, or a seeded share of the English and one fold of every other language."""
    if "pool" not in order:
        named = _read(order["holdout"], order)
        if not all(document.is_tagged for document in named if document.sentences):
            raise InputError(f"The holdout ({', '.join(order['holdout'])}) needs tags to score by.")
        return named
    pool, seed = _read(order["pool"], order), order["holdout_seed"]
    share = FinetuneSettings(dev_share=order["share"], split_seed=seed)
    if not order["folds"]:
        return _chosen(pool, share)
    others = [document for document in pool if document.lang != "en"]
    if order["fold"]:  # A stage that all folds build on may see none of them.
        others = _chosen(
            others, FinetuneSettings(folds=order["folds"], fold=order["fold"], split_seed=seed)
        )
    return _chosen([document for document in pool if document.lang == "en"], share) + others


def sources_without(holdout: list[Document], order: Mapping[str, Any]) -> Sources:
    """The run's files, with copies in its folder wherever documents had to be taken out."""
    train = [Path(path) for path in order["train"] + order["translations"]]
    dev, test = ([Path(path) for path in order[role]] for role in ("dev", "test"))
    if not holdout:
        if "pool" in order:
            raise InputError("There are too few documents to hold any out. Give more of them.")
        return Sources(train, dev, test, order["sample"])
    folder, encoding, held = Path(order["folder"], "data"), order["encoding"], HeldOut(holdout)
    own_dev: set[str] = set()

    def cleaned(paths: list[Path], role: str) -> list[Path]:
        kept = []
        for number, path in enumerate(paths, 1):
            # Training itself drops the subtask 1 and 2 rows that share text with a test file.
            documents = read(path, encoding) if subtask_of(path, encoding) == 4 else []
            rest = [d for d in documents if not held.holds(d) and fingerprint(d) not in own_dev]
            if len(rest) == len(documents):
                kept.append(path)
            else:
                kept += write_by_language(rest, folder, f"{role}-{number}", encoding).values()
        return kept

    if dev:
        dev = cleaned(dev, "dev")
        if not dev:
            raise InputError("Every dev document is in the holdout too. Name other files.")
    elif "pool" in order and order["command"] == "finetune":
        # One dev set for all rows and seeds, English even for a row that trains on none.
        rest = [document for document in _read(order["pool"], order) if not held.holds(document)]
        share = FinetuneSettings(
            dev_share=order["settings"]["dev_share"], split_seed=order["holdout_seed"]
        )
        dev += write_by_language(chosen := _chosen(rest, share), folder, "dev", encoding).values()
        own_dev.update(map(fingerprint, chosen))
    train = cleaned(train, "train")
    if not any(subtask_of(path, encoding) == 4 for path in train):
        raise InputError("Every span-labelled training document is in the holdout too.")
    test += write_by_language(holdout, folder, "holdout", encoding).values()
    return Sources(train, dev, test, order["sample"])


def corpus_without(holdout: list[Document], corpus: list[Path], copy: Path) -> list[Path]:
    """The corpus, or a copy without the articles that quote the holdout and their translations."""
    if not holdout:
        return corpus
    held = HeldOut(holdout)
    articles = articles_in(corpus, "utf-8")
    leaks = {family_of(article) for article in articles if held.shares_text(document_of(article))}
    if not leaks:
        return corpus
    say(f"Left out {len(leaks)} articles that share text with the holdout, and their translations.")
    with atomic_path(copy) as draft, draft.open("w", encoding="utf-8") as file:
        for article in articles_in(corpus, "utf-8"):
            if family_of(article) not in leaks:
                file.write(json.dumps(article) + "\n")
    return [copy]


def write_by_language(
    documents: Iterable[Document], folder: Path, role: str, encoding: str = "utf-8"
) -> dict[str | None, Path]:
    """One CASE file a language, since a file's name is what tells its language."""
    groups = defaultdict(list)
    for document in documents:
        groups[document.lang].append(document)
    paths = {lang: folder / (f"{lang}-{role}.txt" if lang else f"{role}.txt") for lang in groups}
    for lang, group in groups.items():
        write_case(paths[lang], group)
        if any(document.origin for document in group):
            write_sources(paths[lang], [d.origin or fingerprint(d) for d in group])
        if encoding != "utf-8":
            paths[lang].write_bytes(paths[lang].read_bytes().decode().encode(encoding))
    return paths


def _read(paths: Sequence[str], order: Mapping[str, Any]) -> list[Document]:
    return [document for path in paths for document in read(path, order["encoding"])]


def _chosen(documents: list[Document], settings: FinetuneSettings) -> list[Document]:
    return [documents[index] for index in sorted(dev_indices(documents, settings))]

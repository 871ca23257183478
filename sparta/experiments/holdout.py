"""Documents that score a run, and never train it or choose its epoch. No torch here."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.experiments.orders import Finetuning, Holdout
from sparta.formats.json_lines import write_objects
from sparta.formats.origins import write_origins
from sparta.formats.overlap import HeldOut, fingerprint
from sparta.formats.reading import read
from sparta.formats.splitting import split_document
from sparta.formats.writing import write_case
from sparta.runtime.progress import say
from sparta.subtasks import SPANS, subtask_of
from sparta.training.files import RunFiles
from sparta.training.pretraining.texts import articles_in, family_of
from sparta.training.settings import FinetuneSettings
from sparta.training.splits import dev_indices


def held_out(holdout: Holdout, encoding: str) -> list[Document]:
    """The named files, or a seeded share of the English and one fold of every other language."""
    pool = _read(holdout.files, encoding)
    if not holdout.share:
        if not all(document.is_tagged for document in pool if document.sentences):
            raise InputError(f"The holdout ({holdout.files[0]}) needs tags to score by.")
        return pool
    others = [document for document in pool if holdout.folds and document.lang != "en"]
    if holdout.fold:  # A stage that all folds build on may see none of them.
        others = _chosen(others, holdout.seed, folds=holdout.folds, fold=holdout.fold)
    english = [document for document in pool if not holdout.folds or document.lang == "en"]
    if not (chosen := _chosen(english, holdout.seed, dev_share=holdout.share) + others):
        raise InputError("There are too few documents to hold any out. Give more of them.")
    return chosen


def files_without(holdout: list[Document], order: Finetuning, run: Path, command: str) -> RunFiles:
    """The run's files, with copies in its folder wherever documents had to be taken out."""
    files = replace(order.files, train=order.files.train + order.translations)
    if not holdout:
        return files
    folder, encoding, held = run / "data", files.encoding, HeldOut(holdout)
    own_dev: set[str] = set()

    def cleaned(paths: list[Path], role: str) -> list[Path]:
        kept = []
        for number, path in enumerate(paths, 1):
            # Training itself drops the labelled rows that share text with a test file.
            documents = read(path, encoding) if subtask_of(path, encoding) is SPANS else []
            rest = [d for d in documents if not held.holds(d) and fingerprint(d) not in own_dev]
            if len(rest) == len(documents):
                kept.append(path)
            else:
                kept += write_by_language(rest, folder, f"{role}-{number}", encoding)
        return kept

    dev = cleaned(files.dev, "dev")
    if files.dev and not dev:
        raise InputError("Every dev document is in the holdout too. Name other files.")
    if not dev and order.holdout.share and command == "finetune":
        # One dev set for all rows and seeds, English even for a row that trains on none.
        rest = [d for d in _read(order.holdout.files, encoding) if not held.holds(d)]
        chosen = _chosen(rest, order.holdout.seed, dev_share=order.settings.dev_share)
        dev = write_by_language(chosen, folder, "dev", encoding)
        own_dev.update(map(fingerprint, chosen))
    train = cleaned(files.train, "train")
    if not any(subtask_of(path, encoding) is SPANS for path in train):
        raise InputError("Every span-labelled training document is in the holdout too.")
    test = files.test + write_by_language(holdout, folder, "holdout", encoding)
    return replace(files, train=train, dev=dev, test=test)


def corpus_without(holdout: list[Document], corpus: list[Path], copy: Path) -> list[Path]:
    """The corpus, or a copy without the articles that quote the holdout and their translations."""
    held, articles = HeldOut(holdout), articles_in(corpus, "utf-8") if holdout else ()
    leaks = {
        family_of(article) for article in articles if held.shares_text(split_document(article))
    }
    if not leaks:
        return corpus
    say(f"Left out {len(leaks)} articles that share text with the holdout, and their translations.")
    kept = (a for a in articles_in(corpus, "utf-8") if family_of(a) not in leaks)
    write_objects(copy, ({"text": a.text, "lang": a.lang, "origin": a.origin} for a in kept))
    return [copy]


def write_by_language(
    documents: Iterable[Document], folder: Path, role: str, encoding: str
) -> list[Path]:
    """One CASE file a language, since a file's name is what tells its language."""
    groups = defaultdict(list)
    for document in documents:
        name = f"{document.lang}-{role}.txt" if document.lang else f"{role}.txt"
        groups[folder / name].append(document)
    for path, group in groups.items():
        write_case(path, group)
        if any(document.origin for document in group):
            write_origins(path, group)
        if encoding != "utf-8":
            path.write_bytes(path.read_bytes().decode().encode(encoding))
    return list(groups)


def _read(paths: list[Path], encoding: str) -> list[Document]:
    return [document for path in paths for document in read(path, encoding)]


def _chosen(documents: list[Document], seed: int, **how: float | None) -> list[Document]:
    settings = FinetuneSettings(split_seed=seed, **how)  # type: ignore[arg-type]
    return [documents[index] for index in sorted(dev_indices(documents, settings))]

"""Documents that score a run, and never train it or choose its epoch. No torch here."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from sparta.document import Document
from sparta.errors import InputError
from sparta.experiments.copies import is_columns, write_copy, write_scored
from sparta.experiments.orders import Finetuning, Holdout
from sparta.experiments.outcomes import HoldoutFile
from sparta.formats.json_lines import write_objects
from sparta.formats.overlap import HeldOut, fingerprint
from sparta.formats.reading import read
from sparta.formats.splitting import split_document
from sparta.languages import language_of
from sparta.runtime.progress import say
from sparta.subtasks import Subtask, subtask_of
from sparta.training.files import RunFiles
from sparta.training.pretraining.texts import articles_in, family_of
from sparta.training.settings import FinetuneSettings
from sparta.training.splits import dev_indices


class SetAside:
    """The held-out documents of each subtask, and what is left of the files that they are from."""

    def __init__(self, holdout: Holdout) -> None:
        self._holdout, self._pools = holdout, defaultdict[Subtask, list[Document]](list)
        self._paths = defaultdict[Subtask, list[Path]](list)
        for path in holdout.files:
            subtask = subtask_of(path, holdout.encoding)
            with_text = [d for d in read(path, holdout.encoding) if d.sentences]
            labelled = list(filter(subtask.is_labelled, with_text))
            # A training file of spans may have rows with a class alone, which still train.
            if not labelled or (len(labelled) < len(with_text) and not holdout.share):
                raise InputError(f"{path} lacks {subtask.name} labels, which a holdout needs.")
            self._pools[subtask] += labelled
            self._paths[subtask].append(path)
        self.documents = {task: _drawn(pool, task, holdout) for task, pool in self._pools.items()}
        self._held = {task: HeldOut(documents) for task, documents in self.documents.items()}

    def leaks(self, document: Document, subtask: Subtask) -> bool:
        """Files of other subtasks cut the same news differently, so any shared text counts."""
        return any(
            held.holds(document) if task == subtask else held.shares_text(document)
            for task, held in self._held.items()
        )

    def write(
        self, subtask: Subtask, documents: list[Document], folder: Path, encoding: str
    ) -> list[HoldoutFile]:
        """The gold or the predictions, with a file for each language."""
        return write_scored(subtask, documents, folder, self._is_columns(subtask), encoding)

    def _is_columns(self, subtask: Subtask) -> bool:
        return is_columns(self._paths[subtask], self._holdout.encoding)

    def files_of(self, order: Finetuning, run: Path) -> RunFiles:
        """The run's files, with copies in its folder wherever documents had to be taken out."""
        files = replace(order.files, train=order.files.train + order.translations)
        if not self.documents:
            return files
        folder, encoding, main = run / "data", files.encoding, order.heads[0]
        own_dev: dict[Subtask, set[str]] = defaultdict(set)

        def cleaned(paths: list[Path], role: str) -> list[Path]:
            kept = []
            for number, path in enumerate(paths, 1):
                subtask = subtask_of(path, encoding)
                # Training itself drops the auxiliary rows that share text with a test file.
                is_left = role == "train" and subtask != main and subtask not in self._held
                documents = [] if is_left else read(path, encoding)
                clean = [d for d in documents if not self.leaks(d, subtask)]
                if count := len(documents) - len(clean):
                    say(f"Left out {count} of {path} that are in the holdout or share its text.")
                rest = [d for d in clean if fingerprint(d) not in own_dev[subtask]]
                if len(rest) == len(documents):
                    kept.append(path)
                elif rest:
                    stem = "-".join(filter(None, [language_of(path), role, str(number)]))
                    as_columns = is_columns([path], encoding)
                    kept.append(write_copy(subtask, rest, folder / stem, as_columns, encoding))
            return kept

        dev = cleaned(files.dev, "dev")
        if files.dev and not dev:
            raise InputError("Every dev document is in the holdout too. Name other files.")
        trained = {subtask_of(path, encoding) for path in files.train}
        # One dev set for all rows and seeds, English even for a row that trains on none.
        for subtask in order.scored if self._holdout.share and not dev else ():
            rest = [d for d in self._pools[subtask] if not self.leaks(d, subtask)]
            chosen = _chosen(rest, self._holdout.seed, dev_share=order.settings.dev_share)
            if chosen and subtask in trained:
                stem = folder / f"subtask{subtask.number}-dev"
                dev.append(write_copy(subtask, chosen, stem, self._is_columns(subtask), encoding))
                own_dev[subtask].update(map(fingerprint, chosen))
        train = cleaned(files.train, "train")
        if not any(subtask_of(path, encoding) == main for path in train):
            raise InputError(f"All of the training {main.unit} are in the holdout too.")
        gold = [
            folder / file.name
            for subtask, documents in self.documents.items()
            for file in self.write(subtask, documents, folder, encoding)
        ]
        return replace(files, train=train, dev=dev, test=files.test + gold)

    def corpus_of(self, corpus: list[Path], copy: Path) -> list[Path]:
        """The corpus, or a copy without the articles that quote the holdout, in any language."""
        held = HeldOut(document for own in self.documents.values() for document in own)
        articles = articles_in(corpus, "utf-8") if self.documents else ()
        leaks = {family_of(a) for a in articles if held.shares_text(split_document(a))}
        if not leaks:
            return corpus
        say(f"Left out {len(leaks)} articles that share text with the holdout, and translations.")
        kept = (a for a in articles_in(corpus, "utf-8") if family_of(a) not in leaks)
        write_objects(copy, ({"text": a.text, "lang": a.lang, "origin": a.origin} for a in kept))
        return [copy]


def _drawn(pool: list[Document], subtask: Subtask, holdout: Holdout) -> list[Document]:
    """All of them, or a seeded share of the English and one fold of every other language."""
    if not holdout.share:
        return pool
    others = [document for document in pool if holdout.folds and document.lang != "en"]
    if holdout.fold:  # A stage that all folds build on may see none of them.
        others = _chosen(others, holdout.seed, folds=holdout.folds, fold=holdout.fold)
    english = [document for document in pool if not holdout.folds or document.lang == "en"]
    if not (chosen := _chosen(english, holdout.seed, dev_share=holdout.share) + others):
        raise InputError(f"There are too few {subtask.unit} to hold any out. Give more of them.")
    return chosen


def _chosen(documents: list[Document], seed: int, **how: float | None) -> list[Document]:
    settings = FinetuneSettings(split_seed=seed, **how)  # type: ignore[arg-type]
    return [documents[index] for index in sorted(dev_indices(documents, settings))]

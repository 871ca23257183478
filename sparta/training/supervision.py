"""Span labels, coarse labels and negative documents, made into one training set. No torch here."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from sparta.document import Document
from sparta.errors import InputError
from sparta.formats.overlap import HeldOut
from sparta.formats.reading import read
from sparta.models.description import Description
from sparta.subtasks import DOCUMENTS, EVENTS, SENTENCES, SPANS, SUBTASKS, Subtask, subtask_of
from sparta.training.files import RunFiles
from sparta.training.settings import FinetuneSettings
from sparta.training.splits import class_of, dev_indices


@dataclass(frozen=True)
class Supervision:
    train: list[Document]
    dev: list[Document]
    description: Description
    used: dict[str, int]
    left_out: dict[str, int]


class NoDevSet(InputError):
    """Nothing is left to score the epochs on."""


def gather_supervision(
    files: RunFiles, settings: FinetuneSettings, earlier: Description | None = None
) -> Supervision:
    """A few corrections may lack some of what the `earlier` model knows, and that is kept."""
    encoding = files.encoding
    train, dev = _read_by_subtask(files.train, encoding), _read_by_subtask(files.dev, encoding)
    # A row of spans may carry a class too, or a class alone.
    for side in (train, dev):
        side[DOCUMENTS] += [d for d in side[SPANS] if d.sentences and not d.is_tagged]
        side[SPANS] = [d for d in side[SPANS] if d.is_tagged or not d.sentences]
    main, heads = heads_for(settings, {subtask for subtask in train if train[subtask]})
    labels = sorted({span.label for document in train[SPANS] for span in document.spans})
    if main is SPANS and not labels:
        raise InputError("The training files have no spans: every tag is O.")
    is_correction = any(d.label is not None or "corrects" in d.meta for d in train[SPANS])
    if not (earlier and is_correction and set(labels) <= set(earlier.labels)):
        earlier = None
    if earlier:
        labels = earlier.labels
        heads[EVENTS] |= earlier.events
        heads[DOCUMENTS] |= earlier.documents and settings.document_loss is None
        heads[SENTENCES] |= earlier.sentences and settings.sentence_loss is None
    gated = main is SPANS and heads[DOCUMENTS] and settings.architecture == "windows"
    left_out: Counter[str] = Counter()

    def drop(subtask: Subtask, cause: str, applies: Callable[[Document], object]) -> None:
        kept = [document for document in train[subtask] if not applies(document)]
        left_out[f"{subtask.unit} {cause}"] += len(train[subtask]) - len(kept)
        train[subtask] = kept

    for subtask in train:
        drop(subtask, "with no text", lambda document: not document.sentences)
        if not heads[subtask]:
            drop(subtask, "whose loss is switched off", lambda _: True)
    if not files.dev:
        # The multi-task paper scores only spans, so all of its auxiliary data trains.
        for subtask in (main,) if settings.architecture == "multitask" else train:
            held = dev_indices(train[subtask], settings)
            dev[subtask] = [d for i, d in enumerate(train[subtask]) if i in held]
            train[subtask] = [d for i, d in enumerate(train[subtask]) if i not in held]
    if settings.dev_share and not any(document.sentences for document in dev[main]):
        raise NoDevSet(
            f"There are no {main.unit} to score the epochs on. "
            f"Give a {main} file with --dev, or more training data to hold some out."
        )

    # Only the main dev set chooses the epoch, so only it may cost the main training set anything.
    drop(main, "that repeat dev text", HeldOut(dev[main]).holds)
    auxiliary = [subtask for subtask in SUBTASKS if subtask is not main and train[subtask]]
    if auxiliary:
        tests = [document for path in files.test for document in read(path, encoding)]
        scored = [*tests, *dev[SPANS], *dev[DOCUMENTS], *dev[SENTENCES]]
        held_out, trained = HeldOut(scored), HeldOut(train[main])
        for subtask in auxiliary:
            drop(subtask, "that share text with dev or test files", held_out.shares_text)
            if subtask is EVENTS:  # No other label tells its answer, so text may be shared.
                drop(subtask, "that repeat dev text", HeldOut(dev[subtask]).holds)
            elif not files.dev:
                unseen = [d for d in dev[subtask] if not trained.shares_text(d)]
                left_out[f"dev {subtask.unit} seen in training"] += len(dev[subtask]) - len(unseen)
                dev[subtask] = unseen
    if main is SPANS and auxiliary:
        with_spans, without = (_sentences(train[SPANS], positive) for positive in (True, False))
        disputed = "whose label the span labels contradict"
        for subtask in auxiliary:
            drop(subtask, disputed, lambda d: class_of(d) == 0 and with_spans.shares_text(d))
        drop(SENTENCES, disputed, lambda d: class_of(d) == 1 and without.holds(d))
        for subtask in auxiliary if not settings.auxiliary_positives else ():
            drop(subtask, "that are positive (auxiliary_positives is off)", class_of)
    if not train[main]:
        raise InputError(
            f"No {main.unit} are left to train on: all of them are in the dev set too. "
            "Give --dev a file of other documents."
        )

    spans, coarse = _thin_spans(list(map(with_coarse_labels, train[SPANS])), settings, heads)
    left_out["span-labelled documents beyond the chosen share"] += (
        len(train[SPANS]) - len(spans) - len(coarse)
    )
    own = spans + coarse
    for subtask, ratio, positives in (
        (DOCUMENTS, settings.negatives, sum(d.label == 1 for d in own)),
        (
            SENTENCES,
            settings.negative_sentences,
            sum(s.label == 1 for d in own for s in d.sentences),
        ),
    ):
        if ratio is not None:
            wanted = round(ratio * (positives + sum(class_of(d) == 1 for d in train[subtask])))
            negatives = [d for d in train[subtask] if class_of(d) == 0]
            Random(f"{settings.seed} negatives").shuffle(negatives)
            surplus = set(map(id, negatives[wanted:]))
            drop(subtask, "beyond the chosen ratio of negatives", lambda d, s=surplus: id(d) in s)  # type: ignore[misc]

    # A classifier that answers on its own needs both classes. An auxiliary loss does not.
    if main is not SPANS or gated:
        _require_both_classes(
            [d.label for d in own + train[DOCUMENTS]], DOCUMENTS, heads[DOCUMENTS]
        )
        rows = own + train[SENTENCES] + [_extend_negative(d, settings) for d in train[DOCUMENTS]]
        _require_both_classes(
            [s.label for d in rows for s in d.sentences], SENTENCES, heads[SENTENCES]
        )
    used = {
        "span-labelled documents": len(spans),
        "coarse-only documents": len(coarse) + sum(d.label == 1 for d in train[DOCUMENTS]),
        "negative documents": sum(d.label == 0 for d in train[DOCUMENTS]),
        "labelled sentences": len(train[SENTENCES]),
        EVENTS.unit: len(train[EVENTS]),
    }
    description = Description(
        tags=("O", *(f"{edge}-{label}" for label in labels for edge in "BI")) if labels else (),
        sentences=heads[SENTENCES],
        documents=heads[DOCUMENTS],
        architecture=settings.architecture,
        single_sentences=settings.context == "sentence" or settings.architecture == "multitask",
        gru_size=settings.gru_size,
        gru_layers=settings.gru_layers,
        gated=gated,
        document_threshold=settings.document_threshold,
        sentence_threshold=settings.sentence_threshold,
        split_odds=_split_odds(spans, labels) if labels and settings.decoding == "spans" else None,
        events=heads[EVENTS],
        event_threshold=settings.event_threshold or 0.5,
        restores_case=settings.restore_case,
        trained_on_sample=files.is_sample,
    )
    if earlier:
        odds = description.split_odds and (earlier.split_odds or description.split_odds)
        threshold = settings.event_threshold or earlier.event_threshold
        description = replace(description, split_odds=odds, event_threshold=threshold)
        if earlier.trained_on_sample:  # A few corrections do not make it fit for real news.
            description = replace(description, trained_on_sample=True)
    return Supervision(
        own
        + [_extend_negative(document, settings) for document in train[DOCUMENTS] + train[SENTENCES]]
        + train[EVENTS],
        [*map(with_coarse_labels, dev[SPANS]), *dev[DOCUMENTS], *dev[SENTENCES], *dev[EVENTS]],
        description,
        dict(+Counter(used)),
        dict(+left_out),
    )


def _split_odds(documents: list[Document], labels: list[str]) -> dict[str, float]:
    """How often two neighbouring words of a label are in two spans, for each time in one."""
    apart, together = Counter(labels), Counter(labels)
    for document in documents:
        last = None
        for span in document.spans:
            together[span.label] += len(span.words) - 1
            apart[span.label] += last == (span.label, span.sentence, span.words.start)
            last = (span.label, span.sentence, span.words.stop)
    return {label: min(1.0, apart[label] / together[label]) for label in labels}


def _read_by_subtask(paths: list[Path], encoding: str) -> dict[Subtask, list[Document]]:
    documents: dict[Subtask, list[Document]] = {subtask: [] for subtask in SUBTASKS}
    for path in paths:
        subtask, found = subtask_of(path, encoding), read(path, encoding)
        for document in found:
            if document.sentences and not any(task.is_labelled(document) for task in SUBTASKS):
                which = "" if document.id is None else f" for {document.id!r}"
                raise InputError(f"{path} has no labels{which}. Training needs a labelled file.")
        documents[subtask] += found
    return documents


def heads_for(
    settings: FinetuneSettings, subtasks: set[Subtask]
) -> tuple[Subtask, dict[Subtask, bool]]:
    """Given files of these subtasks: the one that chooses the epoch, and which get a head."""
    main = next(subtask for subtask in SUBTASKS if subtask in subtasks)
    switches = {DOCUMENTS: settings.document_loss, SENTENCES: settings.sentence_loss}
    return main, {
        subtask: subtask is main or (subtask in subtasks if on is None else on)
        for subtask, on in (dict.fromkeys(SUBTASKS) | switches).items()
    }


def _sentences(documents: list[Document], with_spans: bool) -> HeldOut:
    return HeldOut(
        Document((sentence,))
        for document in map(with_coarse_labels, documents)
        for sentence in document.sentences
        if sentence.label == with_spans
    )


def with_coarse_labels(document: Document) -> Document:
    """A sentence is positive if it has a span, and so is its document, unless that has a class."""
    sentences = tuple(
        replace(sentence, label=int(any(tag != "O" for tag in sentence.tags or ())))
        for sentence in document.sentences
    )
    label = int(any(s.label for s in sentences)) if document.label is None else document.label
    return replace(document, sentences=sentences, label=label)


def _thin_spans(
    documents: list[Document], settings: FinetuneSettings, heads: dict[Subtask, bool]
) -> tuple[list[Document], list[Document]]:
    """The documents that keep their span labels, and those demoted to coarse labels."""
    count = settings.span_count or max(1, round(settings.span_share * len(documents)))
    if settings.span_count and settings.span_count > len(documents):
        raise InputError(f"span_count is {count}, but only {len(documents)} documents have spans.")
    if count >= len(documents):
        return documents, []
    # One order for a seed, read from both ends: smaller shares nest inside larger ones, and a
    # fixed coarse share is the same documents whatever the span share.
    order = Random(f"{settings.seed} spans").sample(documents, len(documents))
    if settings.rest == "drop":
        return order[:count], []
    if not (heads[DOCUMENTS] or heads[SENTENCES]):
        raise InputError('rest = "coarse" needs sentence_loss or document_loss to learn from them.')
    rest = order[max(count, len(order) - round(settings.coarse_share * len(order))) :]
    return order[:count], [
        replace(d, sentences=tuple(replace(s, tags=None) for s in d.sentences)) for d in rest
    ]


def _extend_negative(document: Document, settings: FinetuneSettings) -> Document:
    """What has no protest has no protest sentence and no span, if the settings use that."""
    if class_of(document) != 0 or settings.negatives_train == "document":
        return document
    sentences = tuple(
        replace(
            s, label=0, tags=("O",) * len(s.words) if settings.negatives_train == "words" else None
        )
        for s in document.sentences
    )
    return replace(document, sentences=sentences)


def _require_both_classes(labels: list[int | None], subtask: Subtask, has_head: bool) -> None:
    classes = set(labels) - {None}
    if has_head and len(classes) < 2:
        seen = "positive" if 1 in classes else "negative"
        raise InputError(
            f"All training {subtask.unit} are {seen}: a classifier cannot learn from only one "
            f"class. Add a {subtask} file that has both labels, 0 and 1."
        )

"""Settings that would have no effect on a run, so that they can be refused. No torch here."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from sparta.errors import InputError
from sparta.formats.layout import language_of
from sparta.formats.reading import subtask_of
from sparta.training.settings import FinetuneSettings
from sparta.training.sources import Sources
from sparta.training.supervision import Supervision, heads_for

_NO_TAGGER = "no file with spans trains"
_NO_DOCUMENTS = "no subtask 1 file trains a document head. Add one with --train or --subtask"
_NO_SENTENCES = "no subtask 2 file trains a sentence head. Add one with --train or --subtask"


def unused_settings(settings: FinetuneSettings, sources: Sources, encoding: str) -> dict[str, str]:
    """Each setting that asks for something which these files and the other settings rule out."""
    files = {subtask_of(path, encoding) for path in sources.train}
    main, heads = heads_for(settings, files)
    rows = {subtask for subtask in files - {4} if heads[subtask]}
    is_multitask = settings.architecture == "multitask"
    is_thinned = bool(settings.span_count or settings.span_share < 1)
    is_by_sentence = settings.context == "sentence" and not (is_multitask or heads[1] or heads[2])
    extends = {"words": heads[4] and rows, "sentences": heads[2] and 1 in rows}
    rules: list[tuple[str, Any, str]] = [
        ("loss decoding prior_bias reorder span_share span_count", not heads[4], _NO_TAGGER),
        ("head_learning_rate", not (heads[4] or is_multitask), _NO_TAGGER),
        ("dice_smooth dice_alpha", settings.loss != "dice" or not heads[4], "the loss is not dice"),
        ("prior_bias", settings.loss == "dice", "it is for cross-entropy"),
        ("prior_bias", is_multitask, "the multi-task model's tagger has no single layer"),
        ("gru_size gru_layers", not is_multitask, "only architecture=multitask has GRUs"),
        ("native_length", settings.max_length, "max_length is given"),
        ("reorder fresh_order", is_by_sentence, "each sentence is read alone"),
        ("fresh_order", files == {2}, "each row is one sentence"),
        ("coarse_weight balance_classes", not (heads[1] or heads[2]), "there is only a tagger"),
        ("document_threshold", not heads[1], "there is no document head"),
        ("sentence_threshold", not heads[2], "there is no sentence head"),
        ("rest", not is_thinned, "span_share or span_count must set some documents aside"),
        ("coarse_share", settings.rest != "coarse", "it is for rest=coarse"),
        ("negatives", 1 not in rows, _NO_DOCUMENTS),
        ("negative_sentences", 2 not in rows, _NO_SENTENCES),
        ("auxiliary_positives", not (heads[4] and rows), "it is for subtask 1 or 2 beside spans"),
        ("negatives_train", not extends.get(settings.negatives_train), "no such head meets any"),
        ("dev_share split_seed", sources.dev, "--dev gives the dev set"),
        ("dev_share", settings.folds, "the folds are the dev sets"),
    ]
    # A value that only says "off" is true of the run all the same.
    values, off = asdict(settings), asdict(FinetuneSettings(reorder=0))
    found = {
        name: why
        for names, applies, why in reversed(rules)
        for name in names.split()
        if applies and values[name] != off[name]
    }
    if is_multitask and settings.context == "document":
        found["context"] = "the multi-task model reads each sentence alone"
    for subtask, name in ((1, "document_loss"), (2, "sentence_loss")):
        if subtask == main and values[name] is False:
            found[name] = "that loss is the only one that these files can train"
    own = [path for path in sources.train if str(path) not in settings.extra_train]
    if set(settings.subtasks) != (subtasks := {subtask_of(path, encoding) for path in own}):
        found["subtasks"] = f"the training files are of subtasks {sorted(subtasks)}"
    languages = {language_of(path) or "none named" for path in own}
    if settings.languages and set(settings.languages) != languages:
        found["languages"] = f"the training files' languages are {', '.join(sorted(languages))}"
    return found


def unused_on_this_data(settings: FinetuneSettings, supervision: Supervision) -> dict[str, str]:
    """Those that only the files' contents rule out."""
    found = {}
    if settings.negatives and "negative documents" not in supervision.used:
        found["negatives"] = "no negative document is left to train on"
    if not settings.folds and any(d.meta.get("split") == "test" for d in supervision.dev):
        found |= dict.fromkeys(("dev_share", "split_seed"), "the corpus has its own test split")
    return found


def refuse_unused(stated: Collection[str], unused: Mapping[str, str]) -> None:
    for name in sorted(unused.keys() & stated):
        option = {"subtasks": " (--subtask)", "languages": " (--lang)"}.get(name, "")
        raise InputError(f"{name}{option} would have no effect, because {unused[name]}.")

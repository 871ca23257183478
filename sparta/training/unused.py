"""Settings that would have no effect on a run, so that they can be refused. No torch here."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from sparta.errors import InputError
from sparta.languages import language_of
from sparta.subtasks import DOCUMENTS, EVENTS, SENTENCES, SPANS, numbered, subtask_of
from sparta.training.files import RunFiles
from sparta.training.settings import FinetuneSettings
from sparta.training.supervision import Supervision, heads_for

_NO_TAGGER = "no file with spans trains"
_NO_ROWS = "no {0} file trains a {0.name} head. Add one with --train or --subtask"


def unused_settings(settings: FinetuneSettings, files: RunFiles) -> dict[str, str]:
    """Each setting that asks for something which these files and the other settings rule out."""
    subtasks = {path: subtask_of(path, files.encoding) for path in files.train + files.dev}
    present = {subtasks[path] for path in files.train}
    main, heads = heads_for(settings, present)
    rows = {subtask for subtask in present - {SPANS, EVENTS} if heads[subtask]}
    tags, classifies = heads[SPANS], heads[DOCUMENTS] or heads[SENTENCES]
    is_multitask = settings.architecture == "multitask"
    is_thinned = settings.span_count or settings.span_share < 1
    is_by_sentence = settings.context == "sentence" and not (is_multitask or classifies)
    extends = {"words": tags and rows, "sentences": heads[SENTENCES] and DOCUMENTS in rows}
    rules: list[tuple[str, Any, str]] = [
        ("loss decoding prior_bias reorder span_share span_count", not tags, _NO_TAGGER),
        ("head_learning_rate", not (tags or is_multitask or heads[EVENTS]), _NO_TAGGER),
        ("dice_smooth dice_alpha", settings.loss != "dice" or not tags, "the loss is not dice"),
        ("prior_bias", is_multitask, "the multi-task model's tagger has no single layer"),
        ("gru_size gru_layers", not is_multitask, "only architecture=multitask has GRUs"),
        ("native_length", settings.max_length, "max_length is given"),
        ("native_context", settings.reorder, "reordered copies need windows"),
        ("native_context", classifies or heads[EVENTS] or is_multitask, "it is for a plain tagger"),
        ("reorder fresh_order", is_by_sentence, "each sentence is read alone"),
        ("fresh_order", present == {SENTENCES}, "each row is one sentence"),
        ("coarse_weight", not (classifies or heads[EVENTS]), "there is only a tagger"),
        ("balance_classes", not classifies, "no head tells classes apart"),
        ("event_threshold", not heads[EVENTS], "there is no event head"),
        ("patience", (settings.patience or 0) >= settings.epochs - 1, "there are too few epochs"),
        ("patience split_seed", not (settings.dev_share or files.dev), "there is no dev set"),
        ("document_threshold", not heads[DOCUMENTS], "there is no document head"),
        ("sentence_threshold", not heads[SENTENCES], "there is no sentence head"),
        ("rest", not is_thinned, "span_share or span_count must set some documents aside"),
        ("coarse_share", settings.rest != "coarse", "it is for rest=coarse"),
        ("negative_share", not classifies, "there is only a tagger"),
        ("negatives", DOCUMENTS not in rows, _NO_ROWS.format(DOCUMENTS)),
        ("negative_sentences", SENTENCES not in rows, _NO_ROWS.format(SENTENCES)),
        ("auxiliary_positives", not (tags and rows), "it is for labelled rows beside spans"),
        (
            "negatives_train",
            not extends.get(settings.negatives_train),
            "no negative rows reach such a head",
        ),
        ("dev_share split_seed", files.dev, "--dev gives the dev set"),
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
    if values.get(name := f"{main.name}_loss") is False:
        found[name] = "that loss is the only one that these files can train"
    for path in (path for path in files.dev if not heads[subtasks[path]]):
        found["--dev"] = f"no {subtasks[path].name} head trains for {path} to score"
    own = [path for path in files.train if str(path) not in settings.extra_train]
    if settings.subtasks and {*map(numbered, settings.subtasks)} != {subtasks[p] for p in own}:
        found["subtasks"] = f"the training files are of {' and '.join(sorted(map(str, present)))}"
    languages = {language_of(path) or "none named" for path in own}
    if settings.languages and set(settings.languages) != languages:
        found["languages"] = f"the training files' languages are {', '.join(sorted(languages))}"
    return found


def unused_on_this_data(
    settings: FinetuneSettings, supervision: Supervision, kept: Collection[str], is_native: bool
) -> dict[str, str]:
    """Those that only the files' contents, the kept heads or the encoder's kind rule out."""
    found = {}
    if settings.prior_bias and "words.bias" in kept:
        found["prior_bias"] = "the model's own head is kept"
    if settings.native_length and not is_native:
        found["native_length"] = "the model is no sentence encoder"
    if settings.native_context and not is_native:
        found["native_context"] = "the model is no sentence encoder"
    if settings.negatives and "negative documents" not in supervision.used:
        found["negatives"] = "no negative document is left to train on"
    if not settings.folds and any(d.meta.get("split") == "test" for d in supervision.dev):
        found |= dict.fromkeys(("dev_share", "split_seed"), "the corpus has its own test split")
    return found


def refuse_unused(stated: Collection[str], unused: Mapping[str, str]) -> None:
    for name in sorted(unused.keys() & stated):
        option = {
            "subtasks": " (--subtask)",
            "languages": " (--lang)",
            "dev_share": " (or --no-dev)",
        }.get(name, "")
        raise InputError(f"{name}{option} would have no effect, because {unused[name]}.")

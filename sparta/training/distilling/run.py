"""`distil`: from a teacher and some news to a finished run."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from sparta.errors import InputError
from sparta.inference.predictor import Predictor
from sparta.models.checkpoint import open_checkpoint
from sparta.models.description import Description, mean_split_odds
from sparta.models.network import Network
from sparta.models.picking import starting_model
from sparta.models.runs import run_of
from sparta.runtime.paths import Paths, as_list, existing
from sparta.subtasks import DOCUMENTS, EVENTS, SENTENCES, SPANS
from sparta.training.distilling.lessons import taught
from sparta.training.distilling.texts import dev_documents, texts_to_learn, training_files
from sparta.training.finishing import LESSONS, announce, train_to_the_end
from sparta.training.labelling import Labelling
from sparta.training.lifecycle import run_folder
from sparta.training.metrics import require_tracker
from sparta.training.recipes import settings_for, stated_names
from sparta.training.results import Trained
from sparta.training.settings import DistilSettings
from sparta.training.supervision import Supervision
from sparta.training.unused import refuse_unused

_HAS_A_DEV_SET = "the dev set is the teacher's, or that of --dev"


def distil(
    teacher: Paths = None,
    corpus: Paths = None,
    *,
    dev: Paths = None,
    recipe: str | Path | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    encoding: str | None = None,
    **options: Any,
) -> Trained:
    """Train a student on a teacher's probabilities. Several teachers make an ensemble."""
    with run_folder("distil", out, resume) as folder:
        resumed = folder.resumed
        asked = settings_for(DistilSettings, resumed, recipe, "distil", options)
        names = [str(Path(n).resolve() if Path(n).exists() else n) for n in as_list(teacher)]
        if resumed:
            if names and names != resumed.record.teachers:
                raise InputError(f"{resumed.folder} was started with another --teacher.")
            names, encoding = resumed.record.teachers, encoding or resumed.record.encoding
            corpus, dev = corpus or resumed.files("corpus"), dev or resumed.files("dev")
            named = {"corpus": existing(corpus), "dev": existing(dev)}
            if result := folder.finished_result(named, Trained):
                return result
        if not names:
            raise InputError("Name the run to learn from: sparta distil --teacher RUN")
        require_tracker(asked)
        predictor, encoding = Predictor(names, force=True), encoding or "utf-8"
        runs, description = list(filter(None, map(run_of, names))), _student(predictor, asked)
        if not resumed:
            unused = dict.fromkeys(("dev_share", "split_seed"), _HAS_A_DEV_SET)
            refuse_unused(stated_names(recipe, options), unused)
            asked = replace(asked, model=starting_model(asked.model, description.trained_on_sample))
        files = {"train": training_files(runs), "corpus": existing(corpus), "dev": existing(dev)}
        held = dev_documents(runs, files["dev"], encoding)
        if not any(task.is_labelled(d) for d in held for task in description.subtasks):
            raise InputError("The dev set has no labels of the kind that the teacher predicts.")
        encodings = runs[0].record.encoding if runs else "utf-8", encoding
        texts, used, left_out = texts_to_learn(files["train"], files["corpus"], held, encodings)

        checkpoint = open_checkpoint(asked.model)
        settings = asked.at_width(checkpoint.width)
        torch.manual_seed(settings.seed)
        length = checkpoint.window_length(settings.max_length, native=True)
        description = replace(description, max_length=length)
        network = Network(checkpoint, description, settings.dropout, settings.layers)
        facts = {"sample": description.trained_on_sample, "encoding": encoding, "teachers": names}
        run = folder.start(asked, settings, files, checkpoint, **facts)
        inputs = [path for paths in files.values() for path in paths]
        train = taught(texts, predictor, run.folder / LESSONS, inputs)
        announce(supervision := Supervision(train, held, description, used, left_out))
        task = Labelling(network, train, held, settings.for_labelling(), folder.processes)
        return train_to_the_end(run, task, supervision)


def _student(teacher: Predictor, settings: DistilSettings) -> Description:
    """It has the heads that all teachers have, and decodes as they do."""
    teachers, heads = teacher.descriptions, teacher.subtasks
    if not heads:
        raise InputError("The teachers have no head in common. Give runs of the same subtask.")
    for checkpoint, one in zip(teacher.checkpoints, teachers, strict=True):
        if SPANS in heads and one.predicts_only_o:
            raise InputError(f"{checkpoint.name} predicts only O. Train it for longer first.")
    return Description(
        tags=teachers[0].tags if SPANS in heads else (),
        sentences=SENTENCES in heads,
        documents=DOCUMENTS in heads,
        events=EVENTS in heads,
        single_sentences=settings.context == "sentence",
        gated=heads >= {SPANS, DOCUMENTS} and any(one.gated for one in teachers),
        split_odds=mean_split_odds(teachers) if SPANS in heads else None,
        document_threshold=fmean(one.document_threshold for one in teachers),
        sentence_threshold=fmean(one.sentence_threshold for one in teachers),
        event_threshold=fmean(one.event_threshold for one in teachers),
        trained_on_sample=any(one.trained_on_sample for one in teachers),
    )

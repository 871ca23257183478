"""Trainers on tiny encoders, for tests that look inside a step."""

import torch
from safetensors.torch import load_file

from sparta.models.checkpoint import open_checkpoint
from sparta.models.description import Description
from sparta.models.network import Network
from sparta.training.labelling import Labelling
from sparta.training.loop import Trainer
from sparta.training.processes import Processes
from sparta.training.settings import FinetuneSettings
from sparta.training.supervision import with_coarse_labels
from tests.corpus_for_tests import DEV_REPORTS

TAGS = ("O", *(f"{edge}-{x}" for x in ("participant", "place", "trigger") for edge in "BI"))
MODELS = {
    "tagger": Description(TAGS),
    "joint": Description(TAGS, sentences=True, documents=True),
    "multitask": Description(TAGS, True, True, "multitask", True, max_length=16, gru_size=8),
}


def trainer_for(encoder, folder, documents, model="tagger", **changes):
    description = MODELS[model] if isinstance(model, str) else model
    usual = {"dropout": 0.0, "precision": "float32", "reorder": 0}
    settings = FinetuneSettings(architecture=description.architecture, **usual | changes)
    torch.manual_seed(0)
    network = Network(open_checkpoint(encoder), description, settings.dropout)
    processes = Processes()
    documents = [with_coarse_labels(d) if d.is_tagged else d for d in documents]
    task = Labelling(network, documents, DEV_REPORTS, settings, processes)
    return Trainer(task, settings, processes, folder)


def gradient_of(trainer):
    trainer.accumulate(trainer.task.steps(0)[0])
    return trainer.processes.sum(trainer.optimiser.gradient).clone()


def weights_of(run):
    files = sorted((run / "model").glob("[mh]*.safetensors"))
    return {name: tensor for path in files for name, tensor in load_file(path).items()}

"""Prints docs/settings.md from the settings' own descriptions. `make docs` saves it."""

import json
from dataclasses import fields

from sparta.training.recipes import resolve
from sparta.training.settings import (
    COMMANDS,
    DistilSettings,
    FinetuneSettings,
    PretrainSettings,
    Settings,
    allowed_values,
    names_of,
)

INTRODUCTION = """\
# Settings

<!-- Written by `make docs` from sparta/training/settings.py. -->

Any setting can be given in a [recipe](recipes.md), with `--set NAME=VALUE`, or as a keyword in
Python. The most common ones also have an option of their own. A setting that would have no effect
on your run is refused, and the message says why.

The last columns give each setting's value in the main recipes. An empty cell means that it is not
set. Stating a `learning_rate` turns `rate_by_width` off, and stating `reorder` turns `fresh_order`
off."""
SECTIONS = [
    ("All training commands", Settings, ["default", "paper", "pretrain"]),
    ("`finetune` and `prefinetune`", FinetuneSettings, ["default", "paper", "multitask"]),
    ("`pretrain`", PretrainSettings, ["pretrain"]),
    ("`distil`", DistilSettings, ["distil"]),
]


def row(cells):
    return "| " + " | ".join(cells) + " |"


def shown(value):
    return "" if value in (None, ()) else json.dumps(value).strip('"').rpartition("/")[2]


print(INTRODUCTION)
for title, kind, recipes in SECTIONS:
    columns = [resolve(COMMANDS.get(name, FinetuneSettings), name, {}) for name in recipes]
    print(f"\n## {title}\n")
    print(row(["Setting", "Meaning", "Takes", *(f"`{name}`" for name in recipes)]))
    print("|---" * (3 + len(recipes)) + "|")
    for setting in fields(kind):
        if kind is Settings or setting.name not in names_of(Settings):
            about = [setting.metadata["description"], allowed_values(setting.type)]
            values = [shown(getattr(column, setting.name)) for column in columns]
            print(row([f"`{setting.name}`", *about, *values]))

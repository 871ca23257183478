from dataclasses import asdict

import pytest

from sparta import InputError
from sparta.training.recipes import RECIPES, resolve
from sparta.training.settings import FinetuneSettings, PretrainSettings


def test_the_paper_recipe_is_table_1():
    table = {"batch_size": 20, "learning_rate": 2e-5, "beta1": 0.9, "beta2": 0.999, "epochs": 20}
    table |= {"epsilon": 1e-8, "weight_decay": 0.001, "warmup": 0.1, "dice_smooth": 0.5}
    table |= {"dice_alpha": 0, "reorder": 3, "model": "FacebookAI/xlm-roberta-large"}
    assert asdict(resolve(FinetuneSettings, "paper", {})).items() >= table.items()


@pytest.mark.parametrize("name", [p.stem for p in RECIPES.glob("*.toml") if p.stem != "distil"])
def test_options_override_every_bundled_recipe(name):
    settings = resolve(
        FinetuneSettings, name, {"epochs": 77, "reorder": 0, "learning_rate": 0.5, "seed": None}
    )
    assert (settings.epochs, settings.seed, settings.learning_rate) == (77, 1, 0.5)
    assert not settings.fresh_order and not settings.rate_by_width


def test_a_recipe_saved_on_windows_extends_another(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "ibm"\nepochs = 2\n')
    text = '\ufeffextends = "base.toml"\r\nbatch-size = 4\r\nlanguages = ["pt"]\r\n'
    (tmp_path / "mine.toml").write_bytes(text.encode())
    settings = resolve(FinetuneSettings, tmp_path / "mine.toml", {})
    assert (settings.context, settings.epochs, settings.batch_size) == ("sentence", 2, 4)
    assert settings.languages == ("pr",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epoch = 3", "Did you mean epochs"),
        ("epochs = 0", "above 0"),
        ("epochs = true", "whole number"),
        ("learning_rate = nan", "a number"),
        ('loss = "focal"', "cross-entropy or dice"),
        ("folds = 3\nfold = 4", "from 1 to folds"),
        ('extends = "mine.toml"', "extends itself"),
        ("", "sets nothing"),
        ("epochs: 3", "not TOML"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        resolve(FinetuneSettings, tmp_path / "mine.toml", {})


def test_a_rate_in_a_recipe_is_the_rate(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "default"\nlearning_rate = 3e-5\nreorder = 0')
    settings = resolve(FinetuneSettings, tmp_path / "mine.toml", {})
    assert settings.at_width(384).learning_rate == 3e-5 and not settings.fresh_order
    assert resolve(FinetuneSettings, "default", {}).at_width(512).learning_rate == 16e-5
    assert resolve(FinetuneSettings, "sentences", {}).at_width(512).learning_rate == 1e-4


def test_the_papers_other_settings():
    multitask = asdict(resolve(FinetuneSettings, "multitask", {}))
    section_5 = {"epochs": 30, "batch_size": 16, "learning_rate": 2e-5, "max_length": 128}
    section_5 |= {"head_learning_rate": 1e-4, "gru_size": 512, "gru_layers": 2, "dev_share": 0.1}
    assert multitask.items() >= (section_5 | {"languages": ("en",), "weight_decay": 0.01}).items()
    table_1 = {"batch_size": 1280, "learning_rate": 1e-5, "epsilon": 1e-6, "weight_decay": 0}
    assert asdict(resolve(PretrainSettings, "pretrain", {})).items() >= table_1.items()

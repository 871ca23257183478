import zipfile

import pytest

from sparta.errors import InputError
from sparta.translation.loading import load_translator
from tests.translation.tiny_translators import build_argos_package


def test_translations_keep_their_order_and_blank_sentences_stay_blank(package):
    sentences = ["Many workers marched in Lima.", "", "A strike", " \u200b ", "A strike", "</s> 😀"]
    assert load_translator(package, "es").translate(sentences) == [
        "Many obreros marcharon en Lima.",
        "",
        "A huelga",
        "",
        "A huelga",
        "</s> 😀",
    ]


def test_nothing_is_cut_at_ctranslate2s_default_limits(package):
    numbers = " ".join(f"{n} workers," for n in range(1000))
    translations = load_translator(package, "es").translate([numbers, "x" * 600])
    assert translations[0] == numbers.replace("workers", "obreros")
    assert translations[1].replace(" ", "") == "x" * 600


def test_a_target_prefix_is_forced_and_removed(tmp_path, installed):
    package = build_argos_package(tmp_path, "hi", target_prefix="__hi__")
    assert load_translator(package, "hi").translate(["farmers strike"]) == ["किसान हड़ताल"]


def test_argos_means_the_installed_package(tmp_path, installed):
    with pytest.raises(InputError, match="argospm install translate-en_pb"):
        load_translator("argos", "pr")
    with zipfile.ZipFile(build_argos_package(tmp_path, "pb")) as archive:
        archive.extractall(installed)
    assert load_translator("argos", "pt").translate(["A strike"]) == ["A greve"]


def test_a_package_for_another_language_is_refused(package):
    with pytest.raises(InputError, match="translates en to es"):
        load_translator(package, "hi")


@pytest.mark.parametrize("lost", ["metadata.json", "sentencepiece.model", "model.bin"])
def test_a_damaged_package_is_refused(package, tmp_path, lost):
    damaged = tmp_path / "damaged.argosmodel"
    with zipfile.ZipFile(package) as whole, zipfile.ZipFile(damaged, "w") as copy:
        for name in whole.namelist():
            if not name.endswith(lost):
                copy.writestr(name, whole.read(name))
    with pytest.raises(InputError, match="Cannot use .*damaged.argosmodel"):
        load_translator(damaged, "es")


def test_a_missing_or_cut_off_file_is_refused(package, tmp_path):
    with pytest.raises(InputError, match="no Argos package at"):
        load_translator(tmp_path / "cut.argosmodel", "es")
    (tmp_path / "cut.argosmodel").write_bytes(package.read_bytes()[:1000])
    with pytest.raises(InputError, match="not a zip file"):
        load_translator(tmp_path / "cut.argosmodel", "es")


def test_a_gpu_that_ctranslate2_cannot_use_gives_way_to_the_cpu(package, monkeypatch, capsys):
    ctranslate2 = pytest.importorskip("ctranslate2")
    if ctranslate2.get_cuda_device_count():
        pytest.skip("needs a machine on which CUDA fails")
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    assert load_translator(package, "es").translate(["A strike"]) == ["A huelga"]
    assert "Translating on the CPU" in capsys.readouterr().err

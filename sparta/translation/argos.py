"""Argos Translate packages, run in large batches through CTranslate2.

Only `argostranslate.package` is imported. The rest of that library, which its own installer
pulls in too, loads sentence splitters that download models at run time.
"""

import os
import tempfile
import zipfile
from itertools import groupby
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.languages import NAMES, iso_code
from sparta.runtime.progress import say
from sparta.runtime.ranks import local_rank
from sparta.runtime.stamps import stamp
from sparta.translation.translators import Translator, output_limit

try:
    import ctranslate2
    from argostranslate import package as packages
except ImportError as missing:
    raise InputError(
        f"Translating with Argos needs {missing.name}. In the sparta folder, run: "
        "pip install -e '.[argos]'"
    ) from None

# Argos's own decoding settings.
_DECODING = {"beam_size": 4, "length_penalty": 0.2, "replace_unknowns": True}
_BATCH_PIECES = 1024


class ArgosTranslator(Translator):
    # The packages are trained on single sentences and lose clauses from much longer input.
    max_pieces = 150

    def __init__(self, package: Any, version: str) -> None:
        self.identity = f"argos en-{package.to_code} {package.package_version} {version}"
        self._tokenizer = package.tokenizer
        self._tokenizer.encode("")  # It opens its file on first use, and the file may not last.
        self._prefix = [package.target_prefix] if package.target_prefix else []
        self._model = _load(str(package.package_path / "model"), self._tokenizer.encode("A test."))

    def _count_pieces(self, text: str) -> int:
        return len(self._tokenizer.encode(text))

    def _translate(self, texts: list[str]) -> list[str]:
        pieces = {text: self._tokenizer.encode(text) for text in texts}

        # A call has one output limit. Grouping by length stops a short sentence that loops
        # early, and at the same place whatever it is translated with.
        def length_class(text: str) -> int:
            return 1 << (len(pieces[text]) - 1).bit_length()

        translated = {}
        for longest, members in groupby(sorted(texts, key=length_class), key=length_class):
            group = list(members)
            results = self._model.translate_batch(
                [pieces[text] for text in group],
                target_prefix=[self._prefix] * len(group) if self._prefix else None,
                max_batch_size=_BATCH_PIECES,
                batch_type="tokens",
                max_input_length=0,
                max_decoding_length=output_limit(min(longest, self.max_pieces)),
                **_DECODING,
            )
            for text, result in zip(group, results, strict=True):
                translated[text] = self._tokenizer.decode(result.hypotheses[0][len(self._prefix) :])
        return [translated[text] for text in texts]


def _load(folder: str, trial: list[str]) -> Any:
    """On the GPU if it can translate there. No compute type is set: some packages then loop."""
    on_cpu = os.environ.get("ARGOS_DEVICE_TYPE") == "cpu"
    if gpus := 0 if on_cpu else ctranslate2.get_cuda_device_count():
        try:
            index = local_rank() % gpus
            model = ctranslate2.Translator(folder, device="cuda", device_index=index)
            # CUDA 12's libraries are loaded on first use, and PyPI's torch brings those of 13.
            model.translate_batch([trial], max_decoding_length=2)
            return model
        except (RuntimeError, ValueError) as problem:
            say(f"Translating on the CPU, since CTranslate2 cannot use the GPU: {problem}")
    return ctranslate2.Translator(folder)


def open_argos(path: Path | None, lang: str) -> ArgosTranslator:
    """The translator in an .argosmodel file or, with no path, the installed one for `lang`."""
    return _open_installed(lang) if path is None else _open_file(path, lang)


def _open_installed(lang: str) -> ArgosTranslator:
    installed = {p.to_code: p for p in packages.get_installed_packages() if p.from_code == "en"}
    for code in _codes_of(lang):
        if code in installed:
            return ArgosTranslator(
                installed[code], stamp(installed[code].package_path, sampled=True)
            )
    raise InputError(
        f"No Argos package from English to {NAMES[lang].title()} is installed. Give the path of "
        f"an .argosmodel file, or run: argospm update && argospm install "
        f"translate-en_{_codes_of(lang)[0]}"
    )


def _open_file(path: Path, lang: str) -> ArgosTranslator:
    if not path.is_file():
        raise InputError(f"There is no Argos package at {path}. Check the path.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                archive.extractall(folder)
            metadata = next(Path(folder).glob("*/metadata.json"), None)
            if metadata is None:
                raise ValueError("it has no folder with a metadata.json")
            package = packages.Package(metadata.parent)
            if not hasattr(package, "tokenizer"):
                raise ValueError("it has neither sentencepiece.model nor bpe.model")
            translator = ArgosTranslator(package, stamp(path, sampled=True))
        except (zipfile.BadZipFile, ValueError, RuntimeError, ImportError) as problem:
            raise InputError(
                f"Cannot use {path} as an Argos package: {problem}. Download it again, or "
                "choose another translator."
            ) from None
    if package.from_code != "en" or package.to_code not in _codes_of(lang):
        raise InputError(
            f"{path} translates {package.from_code} to {package.to_code}. "
            f"Give a package that translates en to {iso_code(lang)}."
        )
    return translator


def _codes_of(lang: str) -> tuple[str, ...]:
    # The task's Portuguese news is Brazilian, which Argos calls pb.
    return ("pb", "pt") if lang == "pr" else (lang,)

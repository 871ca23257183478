"""Translation with transformers models: mBART-50, Marian, M2M-100, NLLB and T5."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils import logging

from sparta.errors import InputError
from sparta.languages import NAMES, iso_code
from sparta.models.devices import best_device
from sparta.models.hub import download, weight_files
from sparta.runtime.stamps import stamp
from sparta.translation.translators import Translator, input_limit, output_limit

# What mBART-50, NLLB and M2M-100 call each language. The target's must open the output.
_LANGUAGE_TOKENS = {
    "en": ("en_XX", "eng_Latn", "__en__"),
    "es": ("es_XX", "spa_Latn", "__es__"),
    "pr": ("pt_XX", "por_Latn", "__pt__"),
    "hi": ("hi_IN", "hin_Deva", "__hi__"),
}
# A Marian model with several targets reads the target from the start of the input.
_MARIAN_PREFIXES = {
    "es": (">>spa<<", ">>es<<"),
    "pr": (">>pob<<", ">>pt_BR<<", ">>por<<", ">>pt<<"),
    "hi": (">>hin<<", ">>hi<<"),
}
_OTHER_FILES = ("*config.json", "*token*.json", "*vocab.json", "*.spm", "*.model", "merges.txt")
_CONTROL_PIECES = 16  # Room for the start, the end, a language code or an instruction.


class Seq2SeqTranslator(Translator):
    def __init__(self, name: str, lang: str) -> None:
        self._tokenizer, model = _load(name)
        self._device = best_device()
        self._model = model.to(self._device).eval()
        self._batch_pieces = 512 if self._device.type == "cpu" else 2048
        self._prefix = ""
        self._forced: dict[str, int] = {}
        self._aim_at(name, lang)
        self._max_output = (getattr(model.config, "max_position_embeddings", None) or 512) - 2
        self.max_pieces = input_limit(self._max_output - _CONTROL_PIECES)
        # The checkpoint's own cap (200 pieces for mBART-50) would cut long sentences short.
        model.generation_config.max_length = None
        version = stamp(Path(name), sampled=True) if Path(name).is_dir() else name
        self.identity = f"transformers en-{lang} {version}"

    def _aim_at(self, name: str, lang: str) -> None:
        """Tell the model which language to write, in the way its family expects."""
        vocabulary = self._tokenizer.get_vocab()
        cannot = f"{name} does not translate English into {NAMES[lang].title()}"
        for source, target in zip(_LANGUAGE_TOKENS["en"], _LANGUAGE_TOKENS[lang], strict=True):
            if source in vocabulary:
                if target not in vocabulary:
                    raise InputError(f"{cannot}: it has no code {target}. Choose another model.")
                self._tokenizer.src_lang = source.strip("_")
                self._forced = {"forced_bos_token_id": vocabulary[target]}
                return
        if self._model.config.model_type == "marian":
            prefix = next((code for code in _MARIAN_PREFIXES[lang] if code in vocabulary), None)
            reads, writes = self._tokenizer.source_lang, self._tokenizer.target_lang
            codes = {iso_code(lang), *(code.strip("<>") for code in _MARIAN_PREFIXES[lang])}
            if reads not in (None, "en", "eng", "mul") or not (prefix or writes in {None, *codes}):
                raise InputError(f"{cannot}, but {reads} into {writes}. Choose another model.")
            self._prefix = f"{prefix} " if prefix else ""
        elif f"<2{iso_code(lang)}>" in vocabulary:  # MADLAD-400
            self._prefix = f"<2{iso_code(lang)}> "
        elif self._model.config.model_type == "t5":
            self._prefix = f"translate English to {NAMES[lang].title()}: "

    def _count_pieces(self, text: str) -> int:
        return len(self._encode(text, add_special_tokens=False))

    def _encode(self, text: str, **options: bool) -> list[int]:
        return self._tokenizer(text, verbose=False, **options)["input_ids"]

    @torch.inference_mode()
    def _translate(self, texts: list[str]) -> list[str]:
        ids = {text: self._encode(self._prefix + self._as_plain_text(text)) for text in texts}
        translated: dict[str, str] = {}
        for batch in self._batches(ids):
            inputs = self._tokenizer.pad(
                {"input_ids": [ids[text] for text in batch]}, return_tensors="pt", verbose=False
            )
            output = self._model.generate(
                **inputs.to(self._device),
                max_new_tokens=min(output_limit(len(ids[batch[0]])), self._max_output),
                do_sample=False,
                num_return_sequences=1,
                **self._forced,
            )
            # The first pieces are the decoder's start and the forced language code.
            written = output[:, 1 + len(self._forced) :].tolist()
            decoded = self._tokenizer.batch_decode(written, skip_special_tokens=True)
            translated.update(zip(batch, decoded, strict=True))
        return [translated[text] for text in texts]

    def _as_plain_text(self, text: str) -> str:
        """Break up `</s>` and the like, which the tokenizer would take for control pieces."""
        if "<" in text:
            for token in self._tokenizer.all_special_tokens:
                text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def _batches(self, ids: dict[str, list[int]]) -> Iterator[list[str]]:
        """Texts of like length together, the longest first."""
        texts = sorted(ids, key=lambda text: -len(ids[text]))
        start = 0
        while start < len(texts):
            size = max(1, self._batch_pieces // max(len(ids[texts[start]]), 16))
            yield texts[start : start + size]
            start += size


def _load(name: str) -> tuple[Any, Any]:
    folder = Path(name) if Path(name).exists() else download(name, _OTHER_FILES)
    if (folder / "config.json").is_file():
        weight_files(name, folder)
    logging.disable_progress_bar()
    try:
        model = AutoModelForSeq2SeqLM.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
        with warnings.catch_warnings():
            # Marian's tokenizer asks for it, but never calls it when encoding.
            warnings.filterwarnings("ignore", ".*sacremoses")
            return AutoTokenizer.from_pretrained(folder, trust_remote_code=False), model
    except (OSError, ValueError, SafetensorError) as problem:
        cause = str(problem).strip().splitlines()[0]
        raise InputError(
            f"Cannot load the translation model {name!r}: {cause}\nGive a sequence-to-sequence "
            "model with safetensors weights (a hub name or a folder), 'argos', or an "
            ".argosmodel file."
        ) from None

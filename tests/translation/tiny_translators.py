"""Tiny real translation models: an Argos package, an mBART-50 and a Marian."""

import io
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import sentencepiece

_ENGLISH = "the workers students farmers police marched protested in on against Monday strike"
_WORDS = {
    "es": "los obreros estudiantes agricultores policía marcharon protestaron en el contra lunes "
    "huelga",
    "pt": "os operários estudantes agricultores polícia marcharam protestaram em na contra "
    "segunda-feira greve",
    "hi": "वे मजदूर छात्र किसान पुलिस चले प्रदर्शन में को खिलाफ सोमवार हड़ताल",
}


def dictionary(to_code):
    """The words that the Argos package translates. It copies all others."""
    words = _WORDS["pt" if to_code in ("pb", "pr") else to_code]
    return dict(zip(_ENGLISH.split(), words.split(), strict=True))


def build_argos_package(folder, to_code, target_prefix="") -> Path:
    """An .argosmodel whose transformer translates word by word, with `dictionary(to_code)`.

    "Many workers marched in Lima." becomes "Many obreros marcharon en Lima.", so a test can tell
    a whole translation from one that was cut short or put in the wrong place.
    """
    to_code = "pt" if to_code == "pr" else to_code
    words = dictionary(to_code)
    pieces = _train_pieces(
        [" ".join(words), "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 .,"],
        model_type="char",
        byte_fallback=True,
        user_defined_symbols=[f"▁{word}" for word in words],
    )
    source = _vocabulary(pieces) + [target_prefix or "<unused>"]
    target = [f"▁{words[p[1:]]}" if p[0] == "▁" and p[1:] in words else p for p in source]
    metadata = {"from_code": "en", "from_name": "English", "to_code": to_code, "to_name": to_code}
    metadata |= {"package_version": "1.0", "argos_version": "1.0", "target_prefix": target_prefix}

    Path(folder).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / f"en_{to_code}"
        (root / "model").mkdir(parents=True)
        (root / "sentencepiece.model").write_bytes(pieces)
        (root / "metadata.json").write_text(json.dumps(metadata))
        _copying_transformer(source, target, bool(target_prefix)).save(str(root / "model"))
        archive = shutil.make_archive(str(Path(folder) / root.name), "zip", scratch, root.name)
    return Path(archive).replace(Path(folder) / f"translate-en_{to_code}.argosmodel")


def _copying_transformer(source, target, has_prefix):
    """Weights set by hand: step i attends to source position i and writes that piece's twin."""
    from ctranslate2.specs import TransformerSpec

    half, width = 32, 64
    random = np.random.default_rng(0)

    def codes(n, start):
        values = random.normal(size=(n, half))
        values -= values.mean(1, keepdims=True)
        table = np.zeros((n, width), np.float32)
        table[:, start : start + half] = values / np.linalg.norm(values, axis=1, keepdims=True)
        return table

    def zeros(rows):
        return np.zeros((rows, width), np.float32)

    piece_codes, position_codes = codes(len(source), 0), codes(1024, half)
    piece_part = np.diag(np.float32([1] * half + [0] * half))
    position_part = np.eye(width, dtype=np.float32) - piece_part

    spec = TransformerSpec.from_config(1, 1, no_final_norm=True)
    encoder, decoder = spec.encoder, spec.decoder
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = piece_codes
    encoder.position_encodings.encodings = position_codes
    decoder.embeddings.weight = zeros(len(target))
    decoder.position_encodings.encodings = np.roll(position_codes, int(has_prefix), axis=0)
    decoder.projection.weight = 100 * piece_codes
    for layer in (encoder.layer[0], decoder.layer[0]):
        layer.self_attention.linear[0].weight = zeros(3 * width)
        layer.self_attention.linear[1].weight = zeros(width)
        layer.ffn.linear_0.weight, layer.ffn.linear_1.weight = zeros(width), zeros(width)
        blocks = [layer.self_attention, layer.ffn, getattr(layer, "attention", layer.ffn)]
        for block in blocks:
            block.layer_norm.gamma = np.ones(width, np.float32)
            block.layer_norm.beta = np.zeros(width, np.float32)
    query, key_and_value, output = decoder.layer[0].attention.linear
    query.weight = 100 * position_part
    key_and_value.weight = np.concatenate([position_part, piece_part])
    output.weight = piece_part

    spec.config.add_source_eos = True
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.validate()
    spec.optimize()
    return spec


def _train_pieces(texts, **options):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=400,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
        **options,
    )
    return model.getvalue()


def _vocabulary(pieces):
    processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
    return [processor.id_to_piece(index) for index in range(len(processor))]

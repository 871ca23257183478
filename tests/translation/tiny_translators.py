"""Tiny real translation models: an Argos package, an mBART-50 and a Marian, and an aligner."""

import io
import json
import shutil
import string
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
_SEQ2SEQ_SIZES = {"d_model": 32, "max_position_embeddings": 128, "dropout": 0.0, "init_std": 0.1}
_SEQ2SEQ_SIZES |= {
    f"{side}_{name}": size
    for side in ("encoder", "decoder")
    for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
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


def build_aligner(folder) -> Path:
    """A BERT in which a word of `dictionary` and its translations share a vector."""
    import torch
    from safetensors.torch import save_file
    from tokenizers import BertWordPieceTokenizer

    english = _ENGLISH.split()
    meanings = {word: english.index(word) for word in english}
    for words in _WORDS.values():
        meanings |= {word: index for index, word in enumerate(words.split())}
    others = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "Lima", "Quito", "Many"]
    others += [mark + c for c in string.printable[:94] for mark in ("", "##")]
    meanings |= {piece: len(english) + index for index, piece in enumerate(others)}

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    vocabulary = {piece: index for index, piece in enumerate(meanings)}
    tokenizer = BertWordPieceTokenizer(vocabulary, lowercase=False, strip_accents=False)
    tokenizer.save(str(folder / "tokenizer.json"))

    from transformers import BertConfig, BertModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 32, "max_position_embeddings": 64}
    config = BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=3, num_attention_heads=2, **sizes
    )
    weights = BertModel(config).state_dict()
    # Positions count for just enough to tell two uses of one word apart.
    vectors = 0.07 * torch.randn(len(meanings), 128)
    weights["embeddings.word_embeddings.weight"] = vectors[list(meanings.values())]
    config.save_pretrained(folder)
    save_file(weights, folder / "model.safetensors")
    return folder


SENTENCES = ("workers marched", "the police marched against the students on Monday")


def word_by_word(sentence, to_code):
    return " ".join(dictionary(to_code)[word] for word in sentence.split())


def build_mbart(folder) -> Path:
    """An mBART-50 that has learnt SENTENCES in three languages, and saved a cap of 5 pieces."""
    from transformers import MBart50Tokenizer, MBartConfig, MBartForConditionalGeneration

    pieces = _word_pieces()
    tokenizer = MBart50Tokenizer(vocab=[(p, -1.0) for p in _vocabulary(pieces)], src_lang="en_XX")
    examples = []
    for code in ("es_XX", "pt_XX", "hi_IN"):
        tokenizer.tgt_lang = code
        examples += [tokenizer(s, text_target=word_by_word(s, code[:2])) for s in SENTENCES]
    config = MBartConfig(vocab_size=len(tokenizer), decoder_start_token_id=2, **_SEQ2SEQ_SIZES)
    folder = _memorise(MBartForConditionalGeneration, config, tokenizer, examples, Path(folder))
    # Older checkpoints have only the SentencePiece file, and any default source language.
    (folder / "tokenizer.json").unlink()
    (folder / "sentencepiece.bpe.model").write_bytes(pieces)
    settings = {"tokenizer_class": "MBart50Tokenizer", "src_lang": "de_DE"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def build_marian(folder, prefixes=None) -> Path:
    """A Marian that has learnt SENTENCES in Spanish, or in each language of {prefix: to_code}."""
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    pieces = _word_pieces()
    (folder / "source.spm").write_bytes(pieces)
    vocabulary = ["</s>", "<unk>", *_vocabulary(pieces)[3:], *(prefixes or ()), "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate(vocabulary)}))
    files = [str(folder / name) for name in ("source.spm", "source.spm", "vocab.json")]
    tokenizer = MarianTokenizer(*files, source_lang="en", target_lang="mul" if prefixes else "es")
    examples = [
        tokenizer(f"{prefix} {sentence}".strip(), text_target=word_by_word(sentence, to_code))
        for prefix, to_code in (prefixes or {"": "es"}).items()
        for sentence in SENTENCES
    ]
    pad = len(vocabulary) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = MarianConfig(vocab_size=len(vocabulary), scale_embedding=True, **ids, **_SEQ2SEQ_SIZES)
    return _memorise(MarianMTModel, config, tokenizer, examples, folder)


def _memorise(model_class, config, tokenizer, examples, folder):
    import torch
    from transformers import DataCollatorForSeq2Seq

    torch.manual_seed(0)
    model = model_class(config)
    batch = DataCollatorForSeq2Seq(tokenizer)(examples)
    optimiser = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(150):
        optimiser.zero_grad()
        model(**batch).loss.backward()
        optimiser.step()
    model.generation_config.update(max_length=5, num_beams=2)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _word_pieces():
    return _train_pieces([_ENGLISH, *_WORDS.values()], model_type="word")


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

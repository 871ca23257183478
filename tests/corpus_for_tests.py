"""A few reports that tiny models can memorise, and builders of tiny real encoders."""

import json
from pathlib import Path

from sparta.document import Document, Sentence

# A word is followed by /label, with + where it continues a span. | separates sentences.
_REPORTS = """
Workers/participant marched/trigger in Delhi/place , India/place . | The strike/trigger ended .
Students/participant protested/trigger in New/place Delhi/place+ . | A rally/trigger followed .
Farmers/participant blocked/trigger roads in Punjab/place .
Nurses/participant rallied/trigger in Cape/place Town/place+ . | Doctors/participant marched/trigger
Miners/participant went on strike/trigger in Lima/place . | Police watched the march/trigger .
Teachers/participant protested/trigger in Recife/place . | Parents/participant rallied/trigger too .
Drivers/participant marched/trigger in Lima/place on Monday .
In Delhi/place , students/participant held a rally/trigger . | The protest/trigger grew .
"""
OTHER_NEWS = [
    "Shares rose on Monday. Banks led the gains.",
    "Rain fell across the coast. Rivers rose overnight.",
    "The team won the final. Fans sang until late.",
    "A new library opened. It holds rare maps.",
    "Prices fell in May. Banks cut their rates.",
    "The film won a prize. Critics liked the music.",
]


def document(text, **fields):
    sentences = []
    for part in text.split("|"):
        words, tags = [], []
        for token in part.split():
            word, _, label = token.partition("/")
            words.append(word)
            tags.append(f"{'I' if '+' in label else 'B'}-{label.rstrip('+')}" if label else "O")
        sentences.append(Sentence(tuple(words), tuple(tags)))
    return Document(tuple(sentences), **fields)


REPORTS = [document(line, lang="en") for line in _REPORTS.strip().splitlines()]
DEV_REPORTS = [
    document("Workers/participant protested/trigger in Lima/place . | The strike/trigger grew ."),
    document("Nurses/participant marched/trigger in Delhi/place ."),
    document("Farmers/participant rallied/trigger in Recife/place on Monday ."),
]


def write_rows(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_articles(path, reports=REPORTS, others=OTHER_NEWS):
    """A subtask 1 file."""
    texts = [(" ".join(report.words), 1) for report in reports] + [(text, 0) for text in others]
    return write_rows(path, [{"id": i, "text": t, "label": y} for i, (t, y) in enumerate(texts)])


def write_sentences(path, reports=REPORTS, others=OTHER_NEWS):
    """A subtask 2 file."""
    texts = [(" ".join(s.words), 1) for report in reports for s in report.sentences]
    texts += [(sentence, 0) for text in others for sentence in text.split(". ")]
    rows = [{"id": i, "sentence": t, "label": y} for i, (t, y) in enumerate(texts)]
    return write_rows(path, rows)


def _tokenizer(kind):
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    words = sorted({w for d in REPORTS for w in d.words} | set(" ".join(OTHER_NEWS).split()))
    words = sorted({word.rstrip(".") for word in words} - {"", ","})
    letters = [chr(code) for code in range(33, 127)] + list("áãçéíñóõú")
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    if kind == "unigram":
        pieces = [(piece, 0.0) for piece in specials] + [("▁", -4.0)]
        pieces += [(f"▁{word}", -3.0) for word in words] + [(letter, -6.0) for letter in letters]
        backend = Tokenizer(models.Unigram(pieces, unk_id=3))
        backend.normalizer = normalizers.Sequence([normalizers.Nmt(), normalizers.NFKC()])
        backend.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        )
    elif kind == "bytes":
        pieces = specials + sorted(pre_tokenizers.ByteLevel.alphabet())
        backend = Tokenizer(models.BPE({piece: i for i, piece in enumerate(pieces)}, []))
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    else:
        specials = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
        pieces = dict.fromkeys(specials + words + letters + [f"##{letter}" for letter in letters])
        vocabulary = {piece: i for i, piece in enumerate(pieces)}
        backend = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        backend.normalizer = normalizers.BertNormalizer(lowercase=False)
        backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.TemplateProcessing(
        single=f"{specials[0]} $A {specials[2]}",
        special_tokens=[(specials[0], 0), (specials[2], 2)],
    )
    backend.add_special_tokens(specials)
    roles = ("cls_token", "pad_token", "sep_token", "unk_token", "mask_token")
    return backend, dict(zip(roles, specials, strict=True))


def build_encoder(folder, model_type="xlm-roberta", pieces="unigram", head="MaskedLM", **config):
    import torch
    import transformers

    backend, roles = _tokenizer(pieces)
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **roles).save_pretrained(folder)
    shape = {
        "vocab_size": backend.get_vocab_size(),
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 64,
        "max_position_embeddings": 514
        if model_type in ("xlm-roberta", "roberta", "mpnet")
        else 512,
        "pad_token_id": 1,
        "initializer_range": 0.1,
    }
    torch.manual_seed(0)
    model_class = getattr(transformers, f"AutoModelFor{head}" if head else "AutoModel")
    model = model_class.from_config(transformers.AutoConfig.for_model(model_type, **shape | config))
    with torch.no_grad():
        # Zero biases and unit norms would hide a weight that is loaded into the wrong place.
        for parameter in model.parameters():
            if parameter.dim() == 1:
                parameter += 0.05 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    return folder

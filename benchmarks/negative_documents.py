"""The two effects of "Negative documents are positive", on a corpus with span-free documents.

python benchmarks/negative_documents.py TRAIN.txt DEV.txt [--seeds 1 2 3] [--small]
"""

import argparse
import json
import tempfile
from pathlib import Path

import sparta
from sparta.formats.splitting import join_words

# Small enough for a CPU: a narrow GRU, and fewer epochs at higher rates.
SMALL = {"gru_size": 128, "epochs": 8, "learning_rate": 1e-4, "head_learning_rate": 1e-3}
TOKENS_ONLY = {"sentence_loss": False, "document_loss": False}
ROWS = {
    "all positives alone": TOKENS_ONLY,
    "80% and negatives": {"span_share": 0.8},
    "20 alone": TOKENS_ONLY | {"span_count": 20},
    "20 alone, 2 a step": TOKENS_ONLY | {"span_count": 20, "batch_size": 2},
    "20, the rest coarse": {"span_count": 20, "rest": "coarse"},
}


def separate(train: Path, folder: Path) -> list[Path]:
    """A subtask 4 file of the documents with spans, and a subtask 1 file of the others."""
    documents, files = sparta.read(train), [folder / "positive.txt", folder / "negative.json"]
    sparta.write_case(files[0], [document for document in documents if document.spans])
    with files[1].open("w") as file:
        for number, document in enumerate(d for d in documents if not d.spans):
            text = "\n\n".join(join_words(sentence.words) for sentence in document.sentences)
            print(json.dumps({"id": number, "text": text, "label": 0}), file=file)
    return files


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--small", action="store_true", help="a size that a CPU can train")
    given = parser.parse_args()
    shared = {"model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
    shared |= {"recipe": "multitask", "dev": given.dev} | (SMALL if given.small else {})
    for seed in given.seeds:
        for name, row in ROWS.items():
            with tempfile.TemporaryDirectory() as folder:
                train, out = separate(given.train, Path(folder)), Path(folder, "run")
                result = sparta.finetune(train=train, out=out, seed=seed, **shared | row)
            print(f"{name}, seed {seed}: dev F1 {result['dev_f1']:.2f}", flush=True)

"""For each command, a way to call it, and for each of its options, another value to try.

A path that starts with `in/` is one of the inputs that `test_options.py` lays out.
"""

from sparta.shared_task.layout import sample_dir

SAMPLE_GOLD = sample_dir() / "english/subtask4-Token/gold.txt"
TINY = "--model in/encoder"
# Rounding changes only the tags that a model is unsure of.
UNSURE = "--data - --lang en --model in/untrained --force"
TRAINING = {
    "--model": "--model in/bert",
    "--recipe": "--recipe in/steep.toml",
    "--epochs": "--epochs 2",
    "--batch-size": "--batch-size 3",
    "--learning-rate": "--learning-rate 0.001",
    "--max-length": "--max-length 8",
    "--max-steps": ("--epochs 2", "--max-steps 1"),
    "--seed": "--seed 2",
    "--set": "--set warmup=0.8",
    "--tracker": "--tracker tensorboard",
    "--resume": ("--out in/finished-{command}", "--resume"),
    "--out": "--out elsewhere",
}
TAGGING = TRAINING | {
    "--train": "--train in/en-dev.txt",
    "--dev": "--dev in/en-dev.txt",
    "--loss": "--loss dice",
    "--reorder": "--reorder 1",
    "--encoding": ("--train in/latin.txt", "--encoding latin-1"),
}
STAGE = {"--out": "--out elsewhere", "--shard-size": "--shard-size 1"}
BOOTSTRAP = {
    "--resamples": "--resamples 100",
    "--seed": ("--resamples 100", "--seed 5"),
    "--encoding": "--encoding ascii",
}

# An option's entry is its new value, or what both calls get and then the new value. Either
# replaces the usual call's options of those names, and "--name -" takes one away.
CALLS = {
    "check": (
        "in/en-dev.txt",
        {
            "--against": "--against in/en-dev.txt",
            "--data": "--data in/official",
            "--encoding": "--encoding utf-16",
        },
    ),
    "convert": (
        "in/en-dev.txt --to jsonl --out out.txt",
        {
            "--to": "--to conll",
            "--out": "--out elsewhere.txt",
            "--overwrite": ("--out taken/out.txt", "--overwrite"),
            "--encoding": "--encoding utf-16",
        },
    ),
    "finetune": (
        f"{TINY} --train in/en-train.txt --epochs 1",
        TAGGING
        | {
            "--data": ("--train - --max-steps 1", "--data in/official"),
            "--test": ("--train in/en-train.txt in/articles.json", "--test in/other-test.json"),
            "--subtask": ("--train - --data in/official", "--subtask 1"),
            "--lang": ("--train - --data in/official", "--lang es"),
            "--context": "--context document",
            "--negatives": ("--train in/en-train.txt in/articles.json", "--negatives 0.2"),
            "--span-share": "--span-share 0.5",
            "--span-count": "--span-count 2",
            "--rest": ("--train in/en-train.txt in/articles.json --span-count 2", "--rest coarse"),
            "--folds": "--folds 2",
            "--no-dev": "--no-dev",
            "--dry-run": "--dry-run",
            "--patience": ("--epochs 9 --recipe paper --learning-rate 1e-30", "--patience 1"),
        },
    ),
    "prefinetune": (f"{TINY} --train in/en-train.txt --epochs 1", TAGGING),
    "pretrain": (
        f"{TINY} --corpus in/articles.json --epochs 1",
        TRAINING
        | {
            "--corpus": "--corpus in/news.jsonl",
            "--dev": "--dev in/news.jsonl",
            "--encoding": ("--corpus in/latin-lines.txt", "--encoding latin-1"),
        },
    ),
    "distil": (
        f"{TINY} --teacher in/tagger --epochs 1 --batch-size 4",
        TRAINING
        | {
            "--teacher": "--teacher in/joint",
            "--corpus": "--corpus in/news.jsonl",
            "--dev": "--dev in/marches.txt",
            "--layers": "--layers 1",
            "--encoding": ("--corpus in/latin-lines.txt", "--encoding latin-1"),
        },
    ),
    "predict": (
        "--model in/joint --data in/official",
        {
            "--lang": "--lang es",
            "--subtask": "--subtask 1",
            "--test": ("--data -", "--test in/en-dev.txt"),
            "--data": "--data -",
            "--model": "--model in/tagger",
            "--out": "--out elsewhere",
            "--to": "--to jsonl",
            "--fast": (UNSURE, "--fast"),
            "--precision": (f"{UNSURE} --precision float32", "--precision bf16"),
            "--force": ("--model in/only-o", "--force"),
            "--overwrite": ("--out taken", "--overwrite"),
            "--encoding": ("--data - --test in/latin.txt", "--encoding latin-1"),
        },
    ),
    "score": ("in/latin-as-utf-8.txt in/guess.txt", BOOTSTRAP | {"--page": "--page a.html"}),
    "compare": ("in/latin-as-utf-8.txt in/guess.txt in/latin-as-utf-8.txt", BOOTSTRAP),
    "experiment": (
        f"in/grid.toml {TINY} --data in/official",
        {
            "--data": "--data -",
            "--out": "--out elsewhere",
            "--model": "--model in/bert",
            "--epochs": "--epochs 2",
            "--seeds": "--seeds 2",
            "--set": "--set warmup=0.8",
            "--workers": ("--seeds 2", "--workers 2"),
            "--by-label": "--by-label",
            "--keep": "--keep none",
            "--dry-run": "--dry-run",
        },
    ),
    "runs": ("in/tagger in/only-o", {}),
    "evaluate": (
        "in/en-dev.txt --model in/tagger",
        {
            "--model": "--model in/only-o",
            "--against": "--against in/only-o",
            "--out": "--out elsewhere",
            "--fast": (f"{SAMPLE_GOLD} --model in/untrained", "--fast"),
            "--encoding": "--encoding utf-16",
        },
    ),
    "average": ("in/tagger in/only-o", {"--out": "--out elsewhere"}),
    "review": (
        "in/extraction --sample 4",
        {
            "--out": "--out elsewhere.xlsx",
            "--sample": "--sample 5",
            "--seed": "--seed 1",
            "--pick": "--pick doubt",
            "--to": "--to doccano",
            "--blind": "--blind",
            "--coders": "--coders 2",
            "--overlap": ("--coders 2", "--overlap 1"),
        },
    ),
    "validate": (
        "in/coded.xlsx",
        {
            "--out": "--out elsewhere",
            "--extraction": "--extraction in/extraction",
            "--final": "--final in/final.xlsx",
            "--gazetteer": ("--extraction in/extraction", "--gazetteer in/towns.txt"),
        },
    ),
    "extract": (
        "in/news.jsonl --model in/tagger",
        {
            "--out": "--out elsewhere",
            "--model": "--model in/joint",
            "--format": "--format jsonl",
            "--evidence": "--no-evidence",
            "--text-column": "--text-column title",
            "--id-column": "--id-column title",
            "--input-format": "--input-format text",
            "--date-column": "--date-column printed",
            "--day-first": ("--date-column seen --month-first", "--day-first"),
            "--country": ("--gazetteer in/towns.txt", "--country US"),
            "--gazetteer": "--gazetteer in/towns.txt",
            "--encoding": "--encoding latin-1",
            "--lang": "--lang es",
            "--fast": "--fast",
            "--force": ("--model in/only-o", "--force"),
            "--prefilter": ("--model in/joint", "--prefilter"),
            "--resume": None,  # It asks for what the command always does.
        },
    ),
    "report": ("tagger", {"--out": "--out elsewhere.html"}),
    "project": (
        "in/marches.txt --lang es --out out.txt --aligner in/aligner --translator in/es.argosmodel",
        {
            "--lang": ("--translator - --translation in/marchas.txt", "--lang pr --out pr.txt"),
            "--out": "--out elsewhere.txt",
            "--translation": "--translator - --translation in/marchas.txt",
            "--translator": "--translator in/pb.argosmodel",
            "--rule": ("--translator - --translation in/marchas.txt --keep-all", "--rule paper"),
            "--keep-all": ("--translator - --translation in/marchas.txt", "--keep-all"),
            "--aligner": ("--translator - --translation in/marchas.txt", "--aligner in/bert"),
            "--cache": "--cache elsewhere.sqlite",
            "--export": ("--translator - --aligner - --encoding utf-8", "--export"),
            "--overwrite": ("--out taken/out.txt", "--overwrite"),
            "--encoding": "--encoding utf-16",
        },
    ),
    "doctor": ("--precision float32", {"--precision": "--precision fp16"}),
    "corpus gdelt": (
        "--out out --since 2019-10-24 --until 2019-10-25 --base-url SITE --workers 1",
        {
            "--out": "--out elsewhere",
            "--since": "--since 2019-10-25",
            "--until": "--until 2019-10-24",
            "--base-url": "--base-url SITE/mirror",
            "--workers": "--workers 2",
        },
    ),
    "corpus countlove": ("in/countlove.json --out out", {"--out": "--out elsewhere"}),
    "corpus polusa": (
        "in/polusa.csv --out out",
        {"--out": "--out elsewhere", "--encoding": "--encoding latin-1"},
    ),
    "corpus fetch": (
        "urls.txt --out out --allow 127.0.0.0/8 --delay 0 --workers 1",
        STAGE
        | {
            "--concurrency": "--concurrency 1",
            "--delay": "--delay 0.5",
            "--timeout": "--timeout 0.05",
            "--max-bytes": "--max-bytes 10",
            "--max-wait": "--max-wait 0",
            "--retries": "--retries 0",
            "--user-agent": "--user-agent unwelcome",
            "--allow": "--allow 127.0.0.1",
            "--allow-private": ("--allow -", "--allow-private"),
            "--workers": "--workers 2",
        },
    ),
    "corpus clean": (
        "in/stories.jsonl --out out --workers 1",
        STAGE
        | {
            "--exclude": "--exclude in/stories.jsonl",
            "--lang": "--lang es",
            "--min-length": "--min-length 5000",
            "--phrases": "--phrases in/phrases.txt",
            "--encoding": ("--exclude in/latin.txt", "--encoding latin-1"),
            "--workers": ("--shard-size 1", "--workers 2"),
        },
    ),
    "corpus filter": (
        "in/articles.json --out out --model in/joint",
        STAGE
        | {
            "--model": "--model in/classifier",
            "--threshold": "--threshold 0",
            "--by-label": "--model - --by-label",
        },
    ),
    "corpus translate": (
        "in/stories.jsonl --out out --lang es --translator in/es.argosmodel",
        STAGE
        | {
            "--lang": (
                "--lang - --translator es=in/es.argosmodel pr=in/pb.argosmodel",
                "--lang pr",
            ),
            "--translator": "--translator in/pb.argosmodel",
            "--only-translations": "--only-translations",
        },
    ),
    "corpus stats": ("in/stories.jsonl", {"--out": "--out elsewhere"}),
}

# Options that these others leave nothing to do.
IDLE = [
    ("finetune", "--negatives 1", "negatives"),
    ("finetune", "--lang es", "--lang"),
    ("finetune", "--subtask 1", "--subtask"),
    ("finetune", "--train - --data in/official --subtask 4 2", "--subtask"),
    ("finetune", "--train - --data in/official --lang es hi", "--lang"),
    ("finetune", "--data in/official", "--data"),
    ("finetune", "--test in/en-dev.txt", "--test"),
    ("finetune", "--dev in/en-dev.txt in/articles.json", "--dev"),
    ("finetune", "--dev in/en-dev.txt --set dev_share=0.5", "dev_share"),
    ("finetune", "--set epochs=2", "epochs"),
    ("finetune", "--recipe in/dice-smooth.toml", "dice_smooth"),
    ("pretrain", "--recipe pt1", "setting of `sparta finetune`"),
    ("pretrain", "--dev in/news.jsonl --set dev_share=0.5", "dev_share"),
    ("predict", "--test in/en-dev.txt", "--data"),
    ("extract", "--input-format text --text-column title", "--text-column"),
    ("project", "--export", "--export"),
    ("project", "--translator - --translation in/marchas.txt --cache mine", "--cache"),
    ("corpus gdelt", "in/phrases.txt --since - --until -", "--base-url"),
    ("corpus clean", "--encoding latin-1", "--encoding"),
    ("corpus filter", "--model - --by-label --threshold 0.9", "--threshold"),
    ("corpus translate", "--translator pr=in/pb.argosmodel", "--translator"),
]

# A value for every setting that differs from its default and from the bundled recipes'.
SETTINGS = {
    "model": "in/bert",
    "max_length": 8,
    "dropout": 0.4,
    "epochs": 2,
    "max_steps": 1,
    "batch_size": 3,
    "learning_rate": 0.002,
    "rate_by_width": True,
    "layer_decay": 0.5,
    "beta1": 0.5,
    "beta2": 0.5,
    "epsilon": 0.01,
    "weight_decay": 0.9,
    "warmup": 0.9,
    "schedule": "constant",
    "clip": 0.001,
    "average": 0.9,
    "seed": 2,
    "dev_share": 0.5,
    "split_seed": 3,
    "precision": "fp16",
    "piece_budget": 16,
    "tracker": "tensorboard",
    "mask_share": 0.5,
    "architecture": "multitask",
    "context": "sentence",
    "native_length": True,
    "native_context": True,
    "restore_case": False,
    "decoding": "spans",
    "gru_size": 3,
    "gru_layers": 1,
    "freeze": 0.5,
    "keep_heads": False,
    "head_learning_rate": 0.1,
    "loss": "dice",
    "dice_smooth": 2.0,
    "dice_alpha": 0.5,
    "sentence_loss": False,
    "document_loss": False,
    "coarse_weight": 0.1,
    "prior_bias": True,
    "balance_classes": False,
    "document_threshold": 0.9,
    "sentence_threshold": 0.9,
    "subtasks": [2],
    "languages": ["es"],
    "extra_train": ["in/latin-as-utf-8.txt"],
    "folds": 2,
    "fold": 2,
    "reorder": 1,
    "fresh_order": True,
    "mask_words": 0.5,
    "recase": 0.9,
    "patience": 1,
    "event_threshold": 0.9,
    "span_share": 0.5,
    "span_count": 2,
    "rest": "coarse",
    "coarse_share": 0.2,
    "negatives": 0.2,
    "negative_sentences": 0.1,
    "negative_share": 0.5,
    "auxiliary_positives": False,
    "negatives_train": "words",
}

"""Each command on a small and a large input, through the command line and through Python.

python benchmarks/every_command.py RUN LABELLED.txt ARTICLES.jsonl SOURCE.txt TRANSLATION.txt

RUN is a joint model, such as the demo. The last two files are parallel, in English and Portuguese.
`corpus.py` times the corpus stages that are not here.
"""

import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import openpyxl
from commands import measure, sparta

from sparta import read, write_case
from sparta.formats.json_lines import read_objects, write_objects
from sparta.models.runs import read_run

# Labelled documents and articles for a model, and how many times more for what needs no model.
SIZES = {"small": (12, 5, 1), "large": (240, 100, 30)}
FUNCTIONS = {"filter": "filter_protests"}


def jobs(run, size, way):
    """Each command's positional arguments and options. Later ones read what earlier ones wrote."""
    few, many, news, feed = (f"{size}/{name}" for name in ("a.txt", "b.txt", "a.jsonl", "b.jsonl"))
    encoder, out = read_run(run).record.settings["model"], f"{size}/{way}"
    # A dozen documents need more epochs before the model finds anything.
    once, tagger = {"model": encoder, "epochs": 12 if size == "small" else 1}, f"{out}/finetune"
    yield "doctor", [], {}
    yield "check", [many], {}
    yield "score", [many, many], {}
    yield "compare", [many, many, many], {}
    yield "convert", [many], {"to": "jsonl", "out": f"{out}/converted.jsonl"}
    yield "finetune", [], once | {"train": few, "out": tagger}
    yield "prefinetune", [], once | {"train": few, "out": f"{out}/prefinetune"}
    masked = {"model": "FacebookAI/xlm-roberta-base", "epochs": 1, "max_length": 64}
    yield "pretrain", [], masked | {"corpus": news, "out": f"{out}/pretrain"}
    yield "distil", [], {"teacher": tagger, "epochs": 1, "layers": 6, "out": f"{out}/distil"}
    yield "experiment", [f"{size}/grid.toml"], {"out": f"{out}/experiment"}
    yield (
        "average",
        [[tagger, *map(str, Path(out).glob("experiment/*/seed*"))]],
        {"out": f"{out}/mean"},
    )
    yield "runs", [tagger], {}
    yield "report", [tagger], {}
    yield "predict", [], {"model": tagger, "test": few, "force": True, "out": f"{out}/zips"}
    yield "evaluate", [few], {"model": tagger, "out": f"{out}/evaluate"}
    yield "extract", [news], {"model": run, "out": f"{out}/extract"}
    yield "review", [f"{out}/extract"], {"out": f"{out}/review.xlsx"}
    answer_no(f"{out}/review.xlsx")
    yield "validate", [f"{out}/review.xlsx"], {"out": f"{out}/validate"}
    given = {"lang": "pr", "translation": f"{size}/pr.txt", "out": f"{out}/pr-pseudo.txt"}
    yield "project", [f"{size}/en.txt"], given
    yield "corpus clean", [feed], {"out": f"{out}/clean"}
    yield "corpus filter", [news], {"model": run, "out": f"{out}/filter"}
    yield "corpus stats", [feed], {}


def answer_no(path):
    book = openpyxl.load_workbook(path)
    header, *rows = book["Articles"].iter_rows()
    for row in (dict(zip((cell.value for cell in header), row, strict=True)) for row in rows):
        if row["kind"].value == "question":
            row["protest?"].value = "no"
    book.save(path)


def through_cli(command, arguments, options):
    words = [word for one in arguments for word in (one if isinstance(one, list) else [one])]
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", *[value] * (value is not True)]
    return sparta(*command.split(), *words)


def through_python(command, arguments, options):
    *group, name = command.split()
    module = ".".join(["sparta", *group, name]) if group else "sparta"
    function = FUNCTIONS.get(name, name)
    return measure("-c", f"from {module} import {function}; {function}(*{arguments}, **{options})")


def lay_out(size, run, labelled, articles, source, translation):
    documents, news, times = SIZES[size]
    Path(size).mkdir()
    write_case(f"{size}/a.txt", read(labelled)[:documents])
    write_case(f"{size}/b.txt", list(islice(cycle(read(labelled)), documents * times)))
    texts = [row["text"] for _, row in read_objects(articles)]
    for name, count in (("a", news), ("b", news * times)):
        rows = enumerate(islice(cycle(texts), count))
        write_objects(Path(f"{size}/{name}.jsonl"), ({"id": n, "text": text} for n, text in rows))
    write_case(f"{size}/en.txt", read(source)[: documents // 2])
    write_case(f"{size}/pr.txt", read(translation)[: documents // 2])
    model = read_run(run).record.settings["model"]
    grid = f'model = "{model}"\ntrain = "a.txt"\nepochs = 1\nseeds = [1]\n'
    Path(size, "grid.toml").write_text(grid)


def main():
    run, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for size in SIZES:
            lay_out(size, run, *files)
            print(f"{size:14}{'command line':>20}{'Python':>20}")
            both = (jobs(str(run), size, way) for way in ("cli", "python"))
            for typed, called in zip(*both, strict=True):
                found = through_cli(*typed), through_python(*called)
                cells = "".join(f"{one.seconds:10.1f} s{one.gigabytes:5.1f} GB" for one in found)
                print(f"{typed[0]:14}{cells}", flush=True)


if __name__ == "__main__":
    main()

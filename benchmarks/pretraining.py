"""Pre-training against transformers' Trainer, and its memory as the corpus grows.

    python benchmarks/pretraining.py speed TRAIN.jsonl DEV.jsonl --model NAME_OR_FOLDER
    python benchmarks/pretraining.py memory TRAIN.jsonl --model TINY_MODEL

Each measurement has a process of its own, and uses a GPU if there is one.
"""

import argparse
import json
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path


class Clock:
    """Times the steps after the first, so that loading and warming up count for neither side."""

    def __init__(self):
        self.pieces, self._marks = 0, []

    def step_ended(self):
        import torch

        if torch.cuda.is_available():
            torch.cuda.synchronize()
        self._marks.append((time.perf_counter(), self.pieces))

    def figures(self):
        import torch

        (start, before), (stop, after) = self._marks[0], self._marks[-1]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        if torch.cuda.is_available():
            peak = torch.cuda.max_memory_allocated()
        return {"pieces_per_second": (after - before) / (stop - start), "peak_gb": peak / 1e9}


def run_sparta(train, dev, arguments, out):
    import sparta
    from sparta.training.loop import Trainer

    clock, take_step = Clock(), Trainer.take_step

    def timed_step(trainer, step, factor):
        take_step(trainer, step, factor)
        clock.pieces += sum(example.length for example in step)
        clock.step_ended()

    Trainer.take_step = timed_step
    settings = {"model": arguments.model, "batch_size": arguments.batch_size, "precision": "bf16"}
    result = sparta.pretrain(train, dev=dev, out=out, epochs=1, **settings)
    return clock.figures() | {key: result[key] for key in ("dev_loss_before", "dev_loss")}


def run_trainer(texts, arguments, out):
    import torch
    import transformers

    clock = Clock()

    class Counting(transformers.Trainer):
        def _prepare_inputs(self, inputs):
            clock.pieces += int(inputs["attention_mask"].sum())
            return super()._prepare_inputs(inputs)

    class Timing(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            clock.step_ended()

    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    Counting(
        transformers.AutoModelForMaskedLM.from_pretrained(arguments.model, dtype=torch.float32),
        transformers.TrainingArguments(
            out,
            num_train_epochs=1,
            per_device_train_batch_size=arguments.trainer_pass,
            gradient_accumulation_steps=arguments.batch_size // arguments.trainer_pass,
            learning_rate=1e-5,
            adam_epsilon=1e-6,
            bf16=True,
            use_cpu=not torch.cuda.is_available(),
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        ),
        data_collator=transformers.DataCollatorForLanguageModeling(tokenizer),
        train_dataset=[tokenizer(text, truncation=True, max_length=512) for text in texts],
        callbacks=[Timing()],
    ).train()
    return clock.figures()


def run_on_corpus(corpus, arguments, out):
    import sparta

    started = time.perf_counter()
    result = sparta.pretrain(corpus, model=arguments.model, out=out, batch_size=16, max_steps=2)
    return {
        "seconds_before_training": time.perf_counter() - started - result["seconds"],
        "peak_gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9,
    }


def alone(name, function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        figures = pool.submit(function, *arguments).result()
    print(f"{name}:", ", ".join(f"{key} {value:.3f}" for key, value in figures.items()), flush=True)
    return figures


def texts_of(path, count):
    """The file's first texts. Past its end they repeat, numbered to keep them distinct."""
    with path.open(encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    for number, text in enumerate(islice(cycle(texts), count)):
        yield text if number < len(texts) else f"{number} {text}"


def written(path, texts):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return path


def speed(arguments, folder):
    texts = list(texts_of(arguments.train, arguments.articles))
    train = written(folder / "train.jsonl", texts)
    dev = written(folder / "dev.jsonl", texts_of(arguments.dev, arguments.dev_articles))
    ours = alone("sparta", run_sparta, train, dev, arguments, folder / "run")
    if not arguments.trainer_articles:
        return
    theirs = alone("Trainer", run_trainer, texts[: arguments.trainer_articles], arguments, folder)
    print(
        f"{ours['pieces_per_second'] / theirs['pieces_per_second']:.2f}x the Trainer's speed in "
        f"{ours['peak_gb'] / theirs['peak_gb']:.2f}x its memory"
    )


def memory(arguments, folder):
    peaks = []
    for size in arguments.sizes:
        corpus = written(folder / "corpus.jsonl", texts_of(arguments.train, size))
        figures = alone(f"{size} articles", run_on_corpus, corpus, arguments, folder / str(size))
        peaks.append(figures["peak_gb"])
    print(f"The largest corpus takes {peaks[-1] / peaks[0]:.3f}x the memory of the smallest")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    speeds, memories = commands.add_parser("speed"), commands.add_parser("memory")
    for command, measure in ((speeds, speed), (memories, memory)):
        command.set_defaults(measure=measure)
        command.add_argument("train", type=Path)
        command.add_argument("--model", default="FacebookAI/xlm-roberta-base")
    speeds.add_argument("dev", type=Path)
    speeds.add_argument("--articles", type=int, default=180)
    speeds.add_argument("--dev-articles", type=int, default=48)
    speeds.add_argument("--batch-size", type=int, default=18)
    speeds.add_argument("--trainer-articles", type=int, default=54, help="two steps, or 0")
    speeds.add_argument("--trainer-pass", type=int, default=3, help="articles in a micro-batch")
    memories.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.measure(arguments, Path(folder))


if __name__ == "__main__":
    main()

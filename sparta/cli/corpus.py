"""`sparta corpus`: the stages that build pre-training text."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from sparta.cli.command import Command
from sparta.cli.options import Encoding
from sparta.cli.output import JsonOption, show
from sparta.errors import InputError

if TYPE_CHECKING:
    from sparta.corpus.stages import StageResult


app = typer.Typer(
    help="Build pre-training text, one stage at a time. Run a stopped stage again to resume it.",
    epilog="Example: sparta corpus fetch corpus/urls --out corpus/fetched",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Articles = Annotated[list[Path], Argument(help="Stage folders, or .jsonl or .jsonl.gz files.")]
Out = Annotated[Path, Option(help="The folder to write: new, empty, or this stage's to resume.")]
Workers = Annotated[int | None, Option(help="Processes to use. By default, one a core.")]
ShardSize = Annotated[int, Option(help="Input articles for each output file.")]
_EXTRA = {"aiohttp", "protego", "py3langid", "rensa", "trafilatura", "yarl"}


@contextmanager
def _corpus_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as missing:
        if missing.name not in _EXTRA:
            raise
        raise InputError(
            f"This stage needs {missing.name}. In sparta's folder, run: pip install '.[corpus]'"
        ) from None


def _report(result: "StageResult", as_json: bool, then: str, then_out: str | None = None) -> None:
    out = Path(result["out"])
    lines = [f"Read {result['read']:,} and wrote {result['written']:,} to {out}."]
    for title, counts in (("Dropped", result["dropped"]), ("Also counted", result["notes"])):
        if counts:
            lines.append(f"{title}:")
            lines += [f"{count:>12,}  {name.replace('_', ' ')}" for name, count in counts.items()]
    if (rejects := out / "rejects.ndjson").exists() and rejects.stat().st_size:
        lines.append(f"Details are in {rejects}.")
    if "not_public" in result["dropped"]:
        lines.append("To fetch from a server of your own, name its address with --allow.")
    command = f"sparta {then} {shlex.quote(str(out))}"
    if then_out:
        sibling = out.with_name(f"{out.name}-{then_out}") if out.name else Path("..", then_out)
        command += f" --out {shlex.quote(str(sibling))}"
    show(result, "\n".join(lines), as_json, command if result["written"] else None)


@app.command(
    cls=Command,
    epilog="Example: sparta corpus gdelt --since 2019-10-24 --until 2019-10-31 --out urls",
)
def gdelt(
    out: Out,
    inputs: Annotated[
        list[Path] | None, Argument(help="*.export.CSV files, their zips, or folders of them.")
    ] = None,
    since: Annotated[str | None, Option(help="The first day to download, as 2019-10-24.")] = None,
    until: Annotated[str | None, Option(help="The last day to download.")] = None,
    base_url: Annotated[str | None, Option(help="A mirror of GDELT's gdeltv2 folder.")] = None,
    workers: Workers = None,
    as_json: JsonOption = False,
) -> None:
    """List protest URLs from GDELT 2.0, from export files or from both live feeds."""
    with _corpus_extra():
        from sparta.corpus.gdelt import BASE_URL, gdelt

    feed = base_url or BASE_URL
    result = gdelt(inputs or (), out=out, since=since, until=until, base_url=feed, workers=workers)
    _report(result, as_json, "corpus fetch", "fetched")


@app.command(
    cls=Command, epilog="Example: sparta corpus countlove protest-data/data.json --out countlove"
)
def countlove(
    inputs: Annotated[list[Path], Argument(help="Count Love's data.json.")],
    out: Out,
    as_json: JsonOption = False,
) -> None:
    """List Count Love's URLs with their protest labels and split."""
    from sparta.corpus.countlove import countlove

    _report(countlove(inputs, out=out), as_json, "corpus fetch", "fetched")


@app.command(cls=Command, epilog="Example: sparta corpus polusa downloads/polusa --out polusa")
def polusa(
    inputs: Annotated[list[Path], Argument(help="POLUSA's CSV files, or their folder.")],
    out: Out,
    encoding: Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Read POLUSA's articles."""
    from sparta.corpus.polusa import polusa

    _report(polusa(inputs, out=out, encoding=encoding), as_json, "corpus clean", "clean")


@app.command(cls=Command, epilog="Example: sparta corpus fetch urls --out fetched")
def fetch(
    inputs: Annotated[
        list[Path], Argument(help="Stage folders, JSON Lines with `url`, or .txt lists of URLs.")
    ],
    out: Out,
    concurrency: Annotated[int, Option(help="Downloads at a time, over all hosts.")] = 64,
    delay: Annotated[float, Option(help="Seconds between requests to one host.")] = 1.0,
    timeout: Annotated[float, Option(help="Seconds for one request, and for its text.")] = 30.0,
    max_bytes: Annotated[int, Option(help="The largest page, once decompressed.")] = 5_000_000,
    max_wait: Annotated[float, Option(help="The longest Retry-After to sit out.")] = 120.0,
    retries: Annotated[int, Option(help="Further tries after a passing failure.")] = 2,
    user_agent: Annotated[str | None, Option(help="Your crawler's name and contact.")] = None,
    allow: Annotated[
        list[str] | None, Option(help="A private address or network to permit. Repeatable.")
    ] = None,
    allow_private: Annotated[
        bool, Option("--allow-private", help="Permit every address. Only for URLs you trust.")
    ] = False,
    workers: Workers = None,
    shard_size: ShardSize = 1_000,
    as_json: JsonOption = False,
) -> None:
    """Download pages politely, from public addresses only, and extract their articles."""
    with _corpus_extra():
        from sparta.corpus.fetch import fetch

    result = fetch(
        inputs,
        out=out,
        concurrency=concurrency,
        delay=delay,
        timeout=timeout,
        max_bytes=max_bytes,
        max_wait=max_wait,
        retries=retries,
        user_agent=user_agent,
        allow=allow or (),
        allow_private=allow_private,
        workers=workers,
        shard_size=shard_size,
    )
    _report(result, as_json, "corpus clean", "clean")


@app.command(
    cls=Command,
    epilog="Example: sparta corpus clean fetched polusa --exclude es-test.txt --out clean",
)
def clean(
    inputs: Articles,
    out: Out,
    exclude: Annotated[
        list[Path] | None, Option(help="A dev or test file whose text must stay out. Repeatable.")
    ] = None,
    lang: Annotated[
        list[str] | None, Option(help="A language to keep. By default en, es, pr and hi.")
    ] = None,
    min_length: Annotated[int, Option(help="The fewest characters an article has.")] = 150,
    phrases: Annotated[
        Path | None, Option(help="A file of more phrases that mark a missing page, one a line.")
    ] = None,
    encoding: Annotated[str, Option(help="The encoding of the --exclude files.")] = "utf-8",
    workers: Workers = None,
    shard_size: ShardSize = 1_000,
    as_json: JsonOption = False,
) -> None:
    """Drop short texts, paywall notices, other languages, duplicates and held-out text."""
    with _corpus_extra():
        from sparta.corpus.clean import clean

    result = clean(
        inputs,
        out=out,
        exclude=exclude or (),
        langs=lang or (),
        min_length=min_length,
        phrases=phrases,
        encoding=encoding,
        workers=workers,
        shard_size=shard_size,
    )
    if result["notes"].get("labelled"):  # Its negatives are there to train the filter.
        _report(result, as_json, "corpus translate", "translated")
    else:
        _report(result, as_json, "corpus filter", "protests")


@app.command(
    "filter",
    cls=Command,
    epilog="Example: sparta corpus filter clean --model runs/filter --out kept",
)
def filter_protests(
    inputs: Articles,
    out: Out,
    model: Annotated[
        list[Path] | None, Option(help="A run that classifies documents. By default, the newest.")
    ] = None,
    threshold: Annotated[float, Option(help="The lowest probability of protest to keep.")] = 0.5,
    by_label: Annotated[
        bool, Option("--by-label", help="Keep the articles labelled 1, and use no model.")
    ] = False,
    shard_size: ShardSize = 500,
    as_json: JsonOption = False,
) -> None:
    """Keep protest news. Spreads over devices under `accelerate launch`."""
    from sparta.corpus.filter import filter_protests

    result = filter_protests(
        inputs, out=out, model=model, threshold=threshold, by_label=by_label, shard_size=shard_size
    )
    _report(result, as_json, "corpus translate", "translated")


@app.command(
    cls=Command, epilog="Example: sparta corpus translate kept --lang es --lang pr --out translated"
)
def translate(
    inputs: Articles,
    out: Out,
    lang: Annotated[
        list[str] | None, Option(help="A language to add. By default es, pr and hi.")
    ] = None,
    translator: Annotated[
        list[str] | None,
        Option(
            help="argos (the installed packages; the default), an .argosmodel file or a "
            "transformers model. For one a language, repeat it as es=NAME."
        ),
    ] = None,
    only_translations: Annotated[
        bool, Option("--only-translations", help="Leave the input articles out of the output.")
    ] = False,
    shard_size: ShardSize = 100,
    as_json: JsonOption = False,
) -> None:
    """Add translations of the English articles. Spreads over devices under `accelerate launch`."""
    from sparta.corpus.translate import translate

    result = translate(
        inputs,
        out=out,
        langs=lang or (),
        translator=_translators(translator or ["argos"]),
        only_translations=only_translations,
        shard_size=shard_size,
    )
    is_labelled = result["notes"].get("labelled") == result["written"]
    then = "finetune --recipe filter --train" if is_labelled else "pretrain --corpus"
    _report(result, as_json, then)


def _translators(typed: list[str]) -> str | dict[str, str]:
    pairs = [name.partition("=") for name in typed]
    if all(lang.isalpha() and name for lang, _, name in pairs):
        if len({lang for lang, _, _ in pairs}) < len(set(typed)):
            raise InputError("--translator names two translators for one language. Give one.")
        return {lang: name for lang, _, name in pairs}
    if len(typed) > 1:
        raise InputError("With several --translator, give each its language, as es=NAME.")
    return typed[0]


@app.command(cls=Command, epilog="Example: sparta corpus stats countlove-translated translated")
def stats(
    inputs: Articles,
    out: Annotated[Path | None, Option(help="A folder to save the table in, as stats.md.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Count articles by source and language."""
    from sparta.corpus.stats import stats, table_of

    result = stats(inputs, out=out)
    lines = [table_of(result)]
    for split, labels in result["labels"].items():
        lines.append(f"{split}: " + ", ".join(f"{n:,} labelled {y}" for y, n in labels.items()))
    corpora = " ".join(f"--corpus {shlex.quote(str(path))}" for path in inputs)
    if result["not_fetched"]:
        lines.append(f"{result['not_fetched']:,} of these are URLs for `sparta corpus fetch`.")
    then = None if result["not_fetched"] else f"sparta pretrain {corpora}"
    show(result, "\n".join(lines), as_json, then)

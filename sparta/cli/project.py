"""The command that translates labelled data."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sparta.cli.options import Encoding
from sparta.cli.output import JsonOption, show
from sparta.errors import InputError

if TYPE_CHECKING:
    from sparta.translation.projection import ProjectionResult


_CAUSES = {
    "empty": "empty translation",
    "runaway": "runaway translation",
    "badly_aligned": "badly aligned",
    "lost_span": "a span was lost",
    "torn_span": "part of a span was left behind",
}


def project(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A labelled English CASE file.")],
    lang: Annotated[str, typer.Option(help="The language to translate into: es, pr or hi.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The labelled file to write.")],
    translation: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A translation made elsewhere: a parallel CASE file, or one sentence a line.",
        ),
    ] = None,
    translator: Annotated[
        str | None,
        typer.Option(help="A transformers model, argos, or an .argosmodel. Default: mBART-50."),
    ] = None,
    rule: Annotated[
        str, typer.Option(help="span carries whole spans; paper copies labels word by word.")
    ] = "span",
    keep_all: Annotated[
        bool, typer.Option("--keep-all", help="Keep faulty sentences too, as the paper does.")
    ] = False,
    aligner: Annotated[
        str | None, typer.Option(help="The encoder that aligns words. Default: multilingual BERT.")
    ] = None,
    cache: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where translations are kept. Default: beside --out."),
    ] = None,
    export: Annotated[
        bool,
        typer.Option("--export", help="Only write the English sentences, to translate elsewhere."),
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out.")] = False,
    encoding: Encoding = "utf-8",
    as_json: JsonOption = False,
) -> None:
    """Translate labelled data and carry its spans over.

    \b
    Examples:
      sparta project en-train.txt --lang es --out es-pseudo.txt
      sparta project en-train.txt --lang pr --translation pr.txt --out pr-pseudo.txt
    """
    from sparta.translation import projection
    from sparta.translation.translators import target_language

    options = [] if encoding == "utf-8" else ["--encoding", encoding]
    if export:
        others: dict[str, Any] = {
            "translation": translation,
            "translator": translator,
            "aligner": aligner,
        }
        others |= {"cache": cache, "keep-all": keep_all, "rule": rule != "span"}
        if unused := next((name for name, value in others.items() if value), None):
            raise InputError(f"--{unused} would have no effect with --export, which only writes.")
        lang = target_language(lang)
        written = projection.export_sentences(path, out, overwrite, encoding)
        then = ["sparta", "project", str(path), "--lang", lang, "--translation", "TRANSLATED.txt"]
        then += ["--out", f"{lang}-pseudo.txt", *options]
        show(
            written,
            f"Wrote {written['sentences']:,} sentences to {out}.",
            as_json,
            shlex.join(then),
        )
        return
    result = projection.project(
        path,
        lang=lang,
        out=out,
        translation=translation,
        translator=translator,
        rule=rule,
        keep_all=keep_all,
        aligner=aligner or projection.MBERT,
        cache=cache,
        overwrite=overwrite,
        encoding=encoding,
    )
    # The output is UTF-8, and finetune reads all its files in one encoding.
    files = [out] if options else [path, out]
    then = ["sparta", "finetune", *(part for file in files for part in ("--train", str(file)))]
    show(result, _describe(result), as_json, shlex.join(then))


def _describe(result: "ProjectionResult") -> str:
    lines = [f"Wrote {result['out']}, and its sources to {result['sources']}."]
    for unit, total in result["read"].items():
        lines.append(f"  {unit:<10} {result['written'][unit]:,} from {total:,}")
    for cause, count in result["faults"].items():
        if count:
            fate = "Left out" if result["left_out"][cause] else "Kept anyway"
            lines.append(f"{fate}: {count:,} sentence{'s' * (count != 1)} ({_CAUSES[cause]})")
    return "\n".join(lines)

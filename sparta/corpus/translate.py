"""Adds Spanish, Portuguese and Hindi translations of the English articles."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sparta.corpus.stages import Inputs, Shard, StageResult, count_checked, open_stage
from sparta.errors import InputError
from sparta.formats.json_lines import Object
from sparta.formats.overlap import fingerprint
from sparta.formats.shards import document_of
from sparta.formats.splitting import sentence_spans
from sparta.runtime.jobs import batched
from sparta.runtime.paths import Paths
from sparta.translation.loading import load_translator
from sparta.translation.translators import Translator, is_runaway, target_language

TARGETS = ("es", "pr", "hi")
Spans = list[tuple[int, int]]


def translate(
    inputs: Paths,
    *,
    out: str | Path,
    langs: Sequence[str] = (),
    translator: str | Path | Mapping[str, str | Path] = "argos",
    only_translations: bool = False,
    shard_size: int = 100,
) -> StageResult:
    """Write the articles with their translations. `translator` is one name, or one a language."""
    names = _translator_names(langs, translator)
    articles = Inputs(inputs)
    translated: set[tuple[str, str]] = set()

    def check(article: Object) -> None:
        if article["lang"] is None:
            raise InputError(
                f"Article {article['id']} has no `lang`, and only English is translated. "
                "Run `sparta corpus clean` first, which identifies languages."
            )
        if article.get("origin"):
            translated.add((article["origin"], article["lang"]))

    parts, total = batched(articles, shard_size), count_checked(articles, check)
    translators = {lang: load_translator(name, lang) for lang, name in names.items()}
    settings = {
        "translators": names,
        "only_translations": only_translations,
        "shard_size": shard_size,
    }
    with open_stage("translate", out, settings, articles.files, total, spreads=True) as stage:
        for index, part in stage.pending(parts):
            shard = Shard(read=len(part))
            for article in part:
                if not only_translations:
                    shard.articles.append(article)
                elif article["lang"] != "en":
                    shard.drop(article, "not_english")
            english = [article for article in part if article["lang"] == "en"]
            _add_translations(shard, english, translators, translated)
            shard.notes["labelled"] = sum(row.get("label") is not None for row in shard.articles)
            stage.write(index, shard)
    return stage.result


def _translator_names(
    langs: Sequence[str], translator: str | Path | Mapping[str, str | Path]
) -> dict[str, str]:
    wanted = [target_language(lang) for lang in langs]
    if not isinstance(translator, Mapping):
        return {lang: str(translator) for lang in wanted or TARGETS}
    named = {target_language(lang): str(name) for lang, name in translator.items()}
    if wanted and (spare := sorted(named.keys() - set(wanted))):
        raise InputError(
            f"--translator {spare[0]}=... would have no effect without --lang {spare[0]}."
        )
    return {lang: named.get(lang, "argos") for lang in wanted or named}


def _add_translations(
    shard: Shard,
    articles: list[Object],
    translators: Mapping[str, Translator],
    translated: set[tuple[str, str]],
) -> None:
    sources = [
        (article, sentence_spans(article["text"], "en"), fingerprint(document_of(article)))
        for article in articles
    ]
    for lang, translator in translators.items():
        due = [source for source in sources if (source[2], lang) not in translated]
        shard.notes["already_translated"] += len(sources) - len(due)
        # One call for the whole shard, so that batches fill with sentences of like length.
        sentences = [
            article["text"][start:end] for article, spans, _ in due for start, end in spans
        ]
        results = iter(translator.translate(sentences))
        for article, spans, origin in due:
            translation = article | {
                "id": f"{article['id']}-{lang}",
                "text": "".join(_pieces(article["text"], spans, results, shard)).strip(),
                "lang": lang,
                "origin": origin,
                "translated_from": article["id"],
            }
            if translation["text"]:
                shard.articles.append(translation)
                shard.notes["translations"] += 1
            else:
                shard.drop(translation, "empty_translation")


def _pieces(text: str, spans: Spans, results: Iterator[str], shard: Shard) -> Iterator[str]:
    """Each sentence's translation, with the paragraph breaks that stood between them."""
    position = 0
    for start, end in spans:
        result = next(results)
        shard.notes["sentences"] += 1
        shard.notes["sentences_left_empty"] += not result
        shard.notes["sentences_suspiciously_long"] += is_runaway(text[start:end], result)
        yield ("\n" * text.count("\n", position, start) or " ") + result
        position = end

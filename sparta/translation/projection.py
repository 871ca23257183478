"""Translate a labelled file and carry its spans over (section 5.4 of the SPARTA paper)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypedDict

from sparta.document import Document, Sentence
from sparta.errors import InputError, Interrupted
from sparta.formats.lines import at, quoted
from sparta.formats.origins import origins_path, write_origins
from sparta.formats.overlap import fingerprint
from sparta.formats.reading import read
from sparta.formats.splitting import join_words
from sparta.formats.writing import write_case
from sparta.languages import NAMES, language_of
from sparta.runtime.progress import progress_bar, say
from sparta.runtime.storage import atomic_path
from sparta.translation.alignment import MBERT, Aligner, Alignment
from sparta.translation.cache import translate_cached
from sparta.translation.faults import Fault, is_badly_aligned, start_of_unrelated_run
from sparta.translation.loading import load_translator
from sparta.translation.rules import RULES, Rule
from sparta.translation.supplied import ADVICE, Translated, read_translation
from sparta.translation.translators import MBART, is_runaway, target_language

MAX_CHARACTERS = 20_000
"""In one sentence. Alignment compares every piece with every other."""
CACHE_NAME = ".sparta-translations.sqlite"


@dataclass(frozen=True, slots=True)
class Projected:
    sentence: Sentence
    fault: Fault | None


class ProjectionSettings(TypedDict):
    lang: str
    rule: str
    keep_all: bool
    aligner: str
    source: str
    translator: str


class ProjectionResult(ProjectionSettings):
    out: str
    sources: str
    read: dict[str, int]
    written: dict[str, int]
    faults: dict[str, int]
    left_out: dict[str, int]


class Exported(TypedDict):
    out: str
    sentences: int


def project(
    path: str | Path,
    *,
    lang: str,
    out: str | Path,
    translation: str | Path | None = None,
    translator: str | Path | None = None,
    rule: str = "span",
    keep_all: bool = False,
    aligner: str | Path = MBERT,
    cache: str | Path | None = None,
    overwrite: bool = False,
    encoding: str = "utf-8",
) -> ProjectionResult:
    """Write `out`, a labelled translation of the English file `path`, and its sources file.

    The text comes from the file `translation`, or else from `translator` (mBART-50 by default).
    Returns the counts of what was kept and what was left out.
    """
    path, out, lang = Path(path), Path(out), target_language(lang)
    supplied = None if translation is None else Path(translation)
    if rule not in RULES:
        raise InputError(f"Unknown rule {rule!r}. Use {' or '.join(RULES)}.")
    if supplied and translator:
        raise InputError("Give --translation (a file) or --translator (a model), not both.")
    if supplied and cache:
        raise InputError("--cache would have no effect with --translation: nothing is translated.")
    settings = ProjectionSettings(
        lang=lang,
        rule=rule,
        keep_all=keep_all,
        aligner=str(aligner),
        source=str(path),
        translator=str(supplied or translator or MBART),
    )
    with _claimed_out(out, [path, supplied] if supplied else [path], overwrite) as draft:
        _check_names({path: "en"} | dict.fromkeys([out, supplied or out], lang))
        documents = _read_source(path, encoding)
        sources = [sentence for document in documents for sentence in document.sentences]

        if supplied:
            translations = read_translation(supplied, documents, encoding)
            for translated in translations:
                _check_length(translated.words, f"{supplied}, line {translated.line}")
        word_aligner = Aligner(aligner)  # Before translating, so that a wrong name fails at once.
        if not supplied:
            texts = translate_cached(
                load_translator(translator or MBART, lang),
                [join_words(sentence.words) for sentence in sources],
                Path(cache) if cache else out.with_name(CACHE_NAME),
            )
            translations = [Translated.from_text(text) for text in texts]

        copies = sum(s.words == t.words for s, t in zip(sources, translations, strict=True))
        if copies > len(sources) / 2:
            say(f"Warning: {copies:,} of {len(sources):,} translations are copies of the English.")
        projected = list(_project_all(sources, translations, word_aligner, RULES[rule], lang))
        if supplied:
            _check_pairing(supplied, sources, translations, projected)
        kept = list(_regroup(documents, projected, keep_all, lang))
        faults = Counter(one.fault for one in projected)
        counts = {fault.value: faults[fault] for fault in Fault}
        if not kept:
            causes = ", ".join(f"{n} {cause.replace('_', ' ')}" for cause, n in counts.items() if n)
            raise InputError(
                f"No sentence is fit to keep ({causes}), so {out} was not written. Check the "
                "translation, or add --keep-all to see what it gives."
            )
        # The origins appear first: without them, `finetune` could train on translated dev text.
        write_case(draft, kept)
        write_origins(out, kept, **settings)
    return {
        "out": str(out),
        "sources": str(origins_path(out)),
        **settings,
        "read": _size(documents),
        "written": _size(kept),
        "faults": counts,
        "left_out": {
            cause: n * (not keep_all or cause == Fault.EMPTY) for cause, n in counts.items()
        },
    }


def export_sentences(
    path: str | Path, out: str | Path, overwrite: bool = False, encoding: str = "utf-8"
) -> Exported:
    """Write the file's sentences as natural text, one a line, to be translated elsewhere."""
    with _claimed_out(Path(out), [Path(path)], overwrite) as draft:
        documents = _read_source(Path(path), encoding)
        texts = [join_words(s.words) for document in documents for s in document.sentences]
        # Other tools would take U+2028 or U+0085 inside a word for the end of a line.
        draft.write_bytes("".join(" ".join(text.split()) + "\n" for text in texts).encode())
    return {"out": str(out), "sentences": len(texts)}


@contextmanager
def _claimed_out(out: Path, inputs: list[Path], overwrite: bool) -> Iterator[Path]:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a file.")
    with atomic_path(out) as draft:
        if out.exists() and any(given.exists() and out.samefile(given) for given in inputs):
            raise InputError(f"{out} is one of the inputs. Give --out another name.")
        if out.exists() and not overwrite:
            raise InputError(f"{out} exists. Give --out another name, or add --overwrite.")
        try:
            yield draft
        except KeyboardInterrupt:
            raise Interrupted from None


def _check_names(languages: dict[Path, str]) -> None:
    """Other commands take a file's language from its name, so a wrong name would mislead them."""
    for path, lang in languages.items():
        named = language_of(Path(path.anchor or "/", path.name))
        if named not in (None, lang):
            raise InputError(
                f"The name of {path} says {NAMES[named].title()}, but it should hold "
                f"{NAMES[lang].title()}. Check --lang and the order of the files, or rename it."
            )


def _read_source(path: Path, encoding: str) -> list[Document]:
    documents = read(path, encoding)
    if not any(document.is_tagged for document in documents):
        raise InputError(
            f"{path} has no tagged words. Give a labelled subtask 4 file. "
            "For articles, use `sparta corpus translate`."
        )
    for number, document in enumerate(documents, 1):
        for sentence in document.sentences:
            _check_length(sentence.words, f"{path}, document {number}")
    return documents


def _check_length(words: Sequence[str], where: str) -> None:
    if (size := sum(map(len, words))) > MAX_CHARACTERS:
        raise InputError(
            f"{where}: a sentence has {size:,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Split it with [SEP]."
        )


def _project_all(
    sources: list[Sentence], translations: list[Translated], aligner: Aligner, rule: Rule, lang: str
) -> Iterator[Projected]:
    pairs = [(source, one.words) for source, one in zip(sources, translations, strict=True)]
    alignments = aligner.align((source.words, words) for source, words in pairs if words)
    with progress_bar("Aligning", "sentences", len(pairs)) as bar:
        for source, words in pairs:
            bar.update()
            if not words:
                yield Projected(Sentence((), ()), Fault.EMPTY)
                continue
            yield project_sentence(source, words, next(alignments), rule, lang)


def project_sentence(
    source: Sentence, words: tuple[str, ...], alignment: Alignment, rule: Rule, lang: str
) -> Projected:
    projection = rule(source, words, alignment, lang)
    found = {
        Fault.RUNAWAY: is_runaway(" ".join(source.words), " ".join(words)),
        Fault.BADLY_ALIGNED: is_badly_aligned(source.words, words, alignment, lang),
        Fault.LOST_SPAN: projection.lost > 0,
        Fault.TORN_SPAN: projection.torn > 0,
    }
    fault = next((fault for fault, applies in found.items() if applies), None)
    return Projected(Sentence(words, projection.tags), fault)


def _check_pairing(
    path: Path, sources: list[Sentence], translations: list[Translated], projected: list[Projected]
) -> None:
    first = start_of_unrelated_run([one.fault for one in projected])
    if first is not None:
        cause = (
            f"{quoted(join_words(translations[first].words))} does not translate the source's "
            f"sentence {first + 1}, {quoted(join_words(sources[first].words))}, and the sentences "
            f"after it do not pair either. The slip may be a few sentences earlier. {ADVICE}"
        )
        raise InputError(at(path, translations[first].line or 1, cause))


def _regroup(
    documents: list[Document], projected: list[Projected], keep_all: bool, lang: str
) -> Iterator[Document]:
    remaining = iter(projected)
    for document in documents:
        sentences = tuple(
            one.sentence
            for one in islice(remaining, len(document.sentences))
            if one.sentence.words and (keep_all or one.fault is None)
        )
        if sentences:
            yield Document(sentences, lang=lang, origin=document.origin or fingerprint(document))


def _size(documents: list[Document]) -> dict[str, int]:
    return {
        "documents": len(documents),
        "sentences": sum(len(document.sentences) for document in documents),
        "spans": sum(len(document.spans) for document in documents),
    }

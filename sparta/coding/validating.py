"""`sparta validate`: from filled workbooks to figures, corrected tables and training data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, cast

from sparta.coding.agreement import Agreement
from sparta.coding.answers import Codings, Remark
from sparta.coding.corrections import Corrections
from sparta.coding.filled import FilledWorkbook, open_filled
from sparta.coding.measures import MEASURES, Figure, figure
from sparta.coding.methods import CodedStratum, methods_page
from sparta.coding.reading import AnswerReader
from sparta.coding.results_folder import results_folder
from sparta.coding.sample import SampledArticle, SampleDesign
from sparta.coding.settling import Dispute, agreements, settle
from sparta.coding.tables import write_corrected
from sparta.coding.teaching import write_training
from sparta.errors import InputError
from sparta.events.gazetteer import open_gazetteer
from sparta.extraction.folder import STORE, Extraction
from sparta.formats.table_writers import WRITERS
from sparta.runtime.paths import Paths, existing
from sparta.runtime.progress import say
from sparta.runtime.stamps import stamp
from sparta.runtime.storage import write_text

_PROBLEMS_SAID = 5


class Validation(TypedDict):
    out: str
    coders: list[str]
    strata: list[CodedStratum]
    figures: dict[str, Figure] | None
    """None for a sample that was chosen for training."""
    agreement: dict[str, Agreement]
    changes: int | None
    """None if the extraction was not found, so that no table could be corrected."""
    open_disagreements: int
    problems: int
    training_articles: int
    finetune: str | None
    """The command that goes on from the extraction's model, if there is enough to learn from."""
    files: list[str]


def validate(
    workbooks: Paths,
    *,
    out: str | Path,
    extraction: str | Path | None = None,
    final: str | Path | None = None,
    gazetteer: str | Path | None = None,
) -> Validation:
    """Read the coders' workbooks. The answers in `final` replace theirs, article by article."""
    out = Path(out)
    books, finals = _opened(existing(workbooks), existing(final))
    design, source = books[0].copy.design, _source(books + finals, extraction)
    articles = {a.number: a for book in books + finals for a in book.copy.articles}
    places = _gazetteer(design, gazetteer)
    readers = [AnswerReader(book, places) for book in books + finals]
    independent = _codings(readers[: len(books)])
    codings = independent | _codings(readers[len(books) :])
    problems = [problem for reader in readers for problem in reader.problems]
    if not codings:
        _say_problems(problems)
        raise InputError(
            "No article has an answer yet. Fill in the yellow cells and save the file."
        )

    settled = [settle(articles[number], codings[number]) for number in sorted(codings)]
    corrections = source and Corrections(source, settled, places)
    disagreements = [row for one in settled for row in one.disagreements]
    disagreements += corrections.disagreements if corrections else []
    problems += corrections.problems if corrections else []
    coded = Counter(articles[number].stratum for number in codings)
    result = Validation(
        out=str(out),
        coders=[book.coder for book in books],
        strata=[
            CodedStratum(stratum=s.name, articles=s.size, drawn=s.drawn, coded=coded[s.name])
            for s in design.strata
        ],
        figures=_figures(design, articles, codings, books + finals),
        agreement=agreements(independent),
        changes=len(corrections.changes) if corrections else None,
        open_disagreements=sum(row.outcome == "open" for row in disagreements),
        problems=len(problems),
        training_articles=sum(one.coding.is_protest is not None for one in settled),
        finetune=None,
        files=[],
    )
    with results_folder(out, cast(dict[str, Any], result)) as draft:
        if source and corrections:
            write_corrected(draft, source, corrections, settled)
        if result["figures"]:
            blind = [book.copy.is_blind for book in books]
            facts = result["strata"], blind, bool(finals), result["figures"], result["agreement"]
            write_text(draft / "methods.md", methods_page(design, *facts))
        result["finetune"] = write_training(draft, out, settled, design)
        _write_list(draft / "disagreements.csv", Dispute._fields, disagreements)
        _write_list(draft / "problems.csv", Remark._fields, problems)
        _write_list(draft / "notes.csv", Remark._fields, [n for r in readers for n in r.notes])
    _say_problems(problems)
    return result


def _opened(paths: list[Path], final: list[Path]) -> tuple[list[FilledWorkbook], ...]:
    # `coded/*.xlsx --final coded/final.xlsx` names the final one twice.
    paths = [path for path in paths if not any(map(path.samefile, final))]
    if not paths:
        raise InputError("Name at least one coder's workbook.")
    books, finals = list(map(open_filled, paths)), list(map(open_filled, final))
    for book in books + finals:
        if _identity(book) != _identity(books[0]):
            raise InputError(
                f"{books[0].path} and {book.path} are of different samples. Validate each sample "
                "by itself: `sparta finetune` takes several --train files."
            )
    seen: dict[str, Path] = {}
    for book in books:
        for mark in (book.coder.casefold(), stamp(book.path)):
            if (other := seen.setdefault(mark, book.path)) != book.path:
                raise InputError(
                    f"{other} and {book.path} are copies, or have the same coder's name. Give one "
                    "workbook for each coder, with their own name on the sheet Instructions."
                )
    return books, [book._replace(coder=f"{book.coder} (final)") for book in finals]


def _identity(book: FilledWorkbook) -> tuple[object, ...]:
    design = book.copy.design
    return design.extraction, design.pick, design.seed, design.strata


def _source(books: Sequence[FilledWorkbook], named: str | Path | None) -> Extraction | None:
    def is_the_one(folder: Path) -> bool:
        store = folder / STORE
        return store.is_file() and stamp(store) == books[0].copy.design.extraction

    if named:
        source = Extraction(named)
        if not is_the_one(source.folder):
            raise InputError(f"--extraction {named} is not the one that the sample was drawn from.")
        return source
    places = dict.fromkeys(book.path.parent / way for book in books for way in book.copy.folders)
    if found := next(filter(is_the_one, places), None):
        return Extraction(found)
    say(
        f"Warning: the extraction is no longer at {books[0].copy.folders[-1]}, so there are no "
        "corrected tables. For those, add --extraction FOLDER."
    )
    return None


def _gazetteer(design: SampleDesign, named: str | Path | None) -> str | None:
    """Typed places are looked up where the model's were."""
    if named:
        open_gazetteer(named)
        return str(named)
    if design.gazetteer and not Path(design.gazetteer).is_file():
        raise InputError(
            f"The extraction's gazetteer is gone from {design.gazetteer}. Name it with --gazetteer."
        )
    return design.gazetteer


def _codings(readers: Iterable[AnswerReader]) -> Codings:
    codings: Codings = defaultdict(dict)
    for reader in sorted(readers, key=lambda reader: reader.workbook.coder):
        for number, coding in reader.codings().items():
            codings[number][reader.workbook.coder] = coding
    return dict(sorted(codings.items()))


def _figures(
    design: SampleDesign,
    articles: Mapping[int, SampledArticle],
    codings: Codings,
    books: Sequence[FilledWorkbook],
) -> dict[str, Figure] | None:
    if design.pick != "random":
        return None
    is_blind = any(book.copy.is_blind for book in books)
    return {
        name: figure(measure, design.strata, articles, codings)
        for name, measure in MEASURES.items()
        if not (is_blind and name == "duplicate events")  # A blind coder cannot merge.
    }


def _write_list(path: Path, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with WRITERS["csv"](path, columns) as add:
            for row in rows:
                add(row)


def _say_problems(problems: Sequence[Remark]) -> None:
    for problem in problems[:_PROBLEMS_SAID]:
        where = f"{problem.workbook}, row {problem.line}" if problem.line else problem.article
        say(f"Warning: {where}: {problem.text}")
    if len(problems) > _PROBLEMS_SAID:
        say(f"Warning: there are {len(problems) - _PROBLEMS_SAID:,} more such problems.")

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import sparta
from sparta.document import Document, Sentence
from sparta.errors import InputError
from sparta.formats.overlap import HeldOut
from sparta.formats.reading import read
from sparta.formats.writing import write_case
from sparta.translation.cache import translate_cached
from sparta.translation.loading import load_translator


def sentence(text):
    """Words with their tags after a bar: "workers|B-participant marched"."""
    fields = [word.partition("|") for word in text.split(" ")]
    return Sentence(tuple(word for word, _, _ in fields), tuple(tag or "O" for _, _, tag in fields))


def case_file(path, *documents):
    write_case(path, [Document(tuple(map(sentence, document))) for document in documents])
    return path


MARCH = "workers|B-participant marched|B-trigger in Lima|B-place ."
STRIKE = "Many students|B-participant protested|B-trigger on|B-etime Monday|I-etime"
POLICE = "farmers protested against police|B-target"
SPANISH = [
    "En Lima marcharon obreros.",
    "Many estudiantes protestaron el lunes",
    "agricultores protestaron contra policía",
]


@pytest.fixture
def source(tmp_path):
    return case_file(tmp_path / "en-train.txt", [MARCH, STRIKE], [POLICE])


@pytest.fixture
def run(cli, source, aligner):
    """Project `source`, with these lines as its translation if there are any."""

    def project(*options, lines=None, out="es-pseudo.txt"):
        if lines is not None:
            Path("translated.txt").write_text("\n".join(lines) + "\n", encoding="utf-8", newline="")
            options += ("--translation", "translated.txt")
        options += () if "--export" in options else ("--aligner", aligner)
        return cli("project", source, "--lang", "es", "--out", out, *options)

    return project


def spans_in(path):
    return [[(span.label, span.text) for span in document.spans] for document in read(path)]


def test_a_model_translates_and_the_spans_follow(run, package):
    outcome = run("--translator", package, out="new folder/es-pseudo.txt")
    assert outcome.code == 0, outcome.err
    assert "--train 'new folder/es-pseudo.txt'" in outcome.err
    assert [document.sentences for document in read("new folder/es-pseudo.txt")] == [
        (
            sentence("obreros|B-participant marcharon|B-trigger en Lima|B-place ."),
            sentence(
                "Many estudiantes|B-participant protestaron|B-trigger el|B-etime lunes|I-etime"
            ),
        ),
        (sentence("agricultores protestaron contra policía|B-target"),),
    ]


def test_a_case_file_and_untidy_lines_of_text_give_the_same_output(run, tmp_path):
    first, second, third = "En Lima|B-ignored marcharon obreros .", *SPANISH[1:]
    parallel = case_file(tmp_path / "parallel.txt", [first, second], [third])
    assert run("--translation", parallel, out="a.txt").code == 0
    untidy = ["\ufeff" + SPANISH[0] + " \r", SPANISH[1] + "\r", "\r", SPANISH[2], ""]
    assert run(lines=untidy, out="b.txt").code == 0
    assert Path("a.txt").read_bytes() == Path("b.txt").read_bytes()
    assert spans_in("a.txt")[0][:3] == [
        ("place", "Lima"),
        ("trigger", "marcharon"),
        ("participant", "obreros"),
    ]


@pytest.mark.parametrize(
    ("cause", "translation"),
    [
        ("empty", ""),
        ("runaway", "estudiantes protestaron el lunes " * 5),
        ("badly_aligned", "huelga Quito policía agricultores"),
        ("lost_span", "Many protestaron el lunes"),
    ],
)
def test_a_faulty_sentence_is_left_out_and_counted(run, source, cause, translation):
    lines = [SPANISH[0], translation, SPANISH[2]]
    result = run("--json", lines=lines).json
    assert {name: n for name, n in result["left_out"].items() if n} == {cause: 1}
    documents = read("es-pseudo.txt")
    assert [len(document.sentences) for document in documents] == [1, 1]

    # What is left of a document is still known as its translation.
    dev = HeldOut(read(source)[:1])
    assert [dev.holds(document) for document in documents] == [True, False]

    kept = run("--json", "--keep-all", "--overwrite", lines=lines).json
    assert kept["faults"][cause] == 1
    assert kept["written"]["sentences"] == (2 if cause == "empty" else 3)


def test_nothing_is_written_if_nothing_is_fit(run):
    outcome = run(lines=["Quito huelga"] * 3)
    assert "3 badly aligned" in outcome.err
    assert not list(Path().glob("*es-pseudo*"))


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([SPANISH[:1], SPANISH[1:]], "line 1: document 1 has 1 sentence here and 2 in the source"),
        ([SPANISH[:2]], "document 2 has no partner"),
        ([SPANISH[:2], SPANISH[2:], ["huelga"]], "document 3 is extra"),
    ],
)
def test_a_case_file_that_does_not_pair_is_refused(run, tmp_path, documents, message):
    outcome = run("--translation", case_file(tmp_path / "parallel.txt", *documents))
    assert outcome.code == 1 and message in outcome.err
    assert not Path("es-pseudo.txt").exists()


def test_a_missing_line_is_refused_and_located(run):
    outcome = run(lines=[SPANISH[1], SPANISH[2], ""])
    assert "2 lines of text and the source has 3 sentences" in outcome.err
    assert "sentence 1, 'workers marched in Lima.'" in outcome.err


def test_the_right_number_of_lines_out_of_step_is_refused(run, source):
    case_file(source, *[[MARCH], [POLICE]] * 8)
    lines = [SPANISH[0], SPANISH[2]] * 8
    outcome = run("--keep-all", lines=lines[:4] + lines[5:] + lines[:1])
    assert outcome.code == 1 and "translated.txt, line 5:" in outcome.err


def test_long_sentences_and_odd_words_do_not_shift_the_tags(run, source, tmp_path):
    odd = " ".join(["\u200b", "</s>", "10\u00a0000", "x" * 90, *map(str, range(2000))])
    case_file(source, [f"{odd} strike|B-trigger"])
    parallel = case_file(tmp_path / "parallel.txt", [f"{odd} huelga ."])
    assert run("--translation", parallel, "--keep-all").code == 0
    assert read("es-pseudo.txt")[0].sentences == (sentence(f"{odd} huelga|B-trigger ."),)


def test_a_sentence_past_the_limit_is_refused(run):
    assert "line 2: a sentence has 24,000 characters" in run(lines=["a", "huelga " * 4000, "c"]).err


def test_no_file_is_overwritten_unasked(run, source):
    Path("es-pseudo.txt").write_text("mine")
    assert "--overwrite" in run(lines=SPANISH).err
    assert Path("es-pseudo.txt").read_text() == "mine"
    assert "one of the inputs" in run("--overwrite", lines=SPANISH, out=source).err


def test_mistaken_options_are_named(run, source):
    assert "says Portuguese" in run(lines=SPANISH, out="pt-pseudo.txt").err
    assert "Unknown rule 'word'" in run("--rule", "word", lines=SPANISH).err
    assert "not both" in run("--translator", "argos", lines=SPANISH).err
    write_case(source, [Document((Sentence(("untagged",)),))])
    assert "no tagged words" in run(lines=["x"]).err


def test_exported_sentences_come_back_as_a_translation(run, source, aligner, package):
    assert run("--export", out="english.txt").code == 0
    lines = Path("english.txt").read_text().splitlines()
    assert lines[0] == "workers marched in Lima."
    Path("back.txt").write_text("\n".join(load_translator(package, "es").translate(lines)), "utf-8")
    result = sparta.project(
        str(source), lang="Spanish", out="out.txt", translation="back.txt", aligner=aligner
    )
    assert result["written"] == result["read"] == {"documents": 2, "sentences": 3, "spans": 7}


def test_a_stopped_job_resumes_without_translating_twice(package, tmp_path):
    translator, asked = load_translator(package, "es"), []
    translate = translator.translate

    def stopping_once(batch):
        asked.append(batch)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return translate(batch)

    translator.translate = stopping_once
    texts = [f"{n} workers" for n in range(150)] * 2
    with pytest.raises(KeyboardInterrupt):
        translate_cached(translator, texts, tmp_path / "cache")
    translations = translate_cached(translator, texts, tmp_path / "cache")
    assert translations == [text.replace("workers", "obreros") for text in texts]
    assert sorted(sum(asked[:1] + asked[2:], [])) == sorted(set(texts))

    translator.identity = "another model"
    translate_cached(translator, texts[:1], tmp_path / "cache")
    assert asked[-1] == texts[:1]


def test_a_newer_or_foreign_cache_is_refused_and_left_alone(package, tmp_path):
    translator = load_translator(package, "es")
    with closing(sqlite3.connect(tmp_path / "newer")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="format version 2"):
        translate_cached(translator, ["strike"], tmp_path / "newer")
    (tmp_path / "notes").write_text("my notes " * 100)
    with pytest.raises(InputError, match="not a database"):
        translate_cached(translator, ["strike"], tmp_path / "notes")
    assert (tmp_path / "notes").read_text() == "my notes " * 100

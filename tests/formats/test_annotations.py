import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sparta
from sparta import Document, InputError, Sentence, read
from sparta.document import tags_of
from sparta.formats.writing import FORMS
from tests.corpus_for_tests import REPORTS, write_rows

FOLDER = Path(__file__).parent / "labelled"
(CLEAN,) = read(FOLDER / "clean.txt")
TEXT = "Bus drivers blocked a road in Porto Alegre on Friday."
TRIPLES = [[0, 11, "participant"], [12, 19, "trigger"], [30, 42, "place"], [46, 52, "etime"]]
SPANS = [{"start": start, "end": end, "label": label} for start, end, label in TRIPLES]
WORDS, TAGS = list(CLEAN.words), list(CLEAN.sentences[0].tags)
NAMES = sorted(set(TAGS))
NUMBERS = list(map(NAMES.index, TAGS))


def tagged(documents):
    return [[(s.words, s.tags) for s in document.sentences] for document in documents]


def wordings(document):
    return [(span.label, span.text) for span in document.spans]


def task(text, *answers, **more):
    annotations = [
        {"result": [{"to_name": "text", "value": value} for value in values], **about}
        for values, about in answers
    ]
    return {"id": 7, "data": {"text": text}, "annotations": annotations, **more}


@pytest.mark.parametrize("path", sorted(FOLDER.iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_export_gives_the_clean_sentence(path, encoding, tmp_path):
    text = path.read_text("utf-8").replace("\n", "\r\n")
    (tmp_path / path.name).write_bytes(text.encode(encoding))
    (document,) = read(tmp_path / path.name, encoding.removesuffix("-sig"))
    tags = [tag.replace("Event Time", "etime") for tag in document.sentences[0].tags]
    assert (document.words, tags) == (WORDS, TAGS)


@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "labels": TRIPLES},
        {"data": TEXT, "label": TRIPLES},
        [TEXT, {"entities": TRIPLES}],
        {"text": TEXT, "ents": SPANS, "tokens": [{"id": 0, "start": 0, "end": 3}]},
        {"text": TEXT, "annotation_id": 1, "mine": [s | {"labels": [s["label"]]} for s in SPANS]},
        {"words": WORDS, "labels": TAGS},
        {"tokens": [WORDS], "tags": [TAGS]},
        {"tokens": WORDS, "ner_tags": NUMBERS, "tag_names": NAMES},
        {"text": TEXT, "tokens": WORDS, "tags": [t.replace("B-tr", "S-tr") for t in TAGS]},
    ],
)
@pytest.mark.parametrize("as_list", [False, True])
def test_other_spellings_of_a_row(row, as_list, tmp_path):
    (tmp_path / "rows").write_text(json.dumps([row], indent=1) if as_list else json.dumps(row))
    assert tagged(read(tmp_path / "rows")) == tagged([CLEAN])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.txt", "\n".join(NAMES)),
        ("label.json", json.dumps({name: number for number, name in enumerate(NAMES)})),
        (
            "dataset_info.json",
            json.dumps({"features": {"ner_tags": {"feature": {"names": NAMES}}}}),
        ),
    ],
)
def test_numbered_tags_need_their_names(tmp_path, name, content):
    path = write_rows(tmp_path / "train.jsonl", [{"tokens": WORDS, "ner_tags": NUMBERS}])
    with pytest.raises(InputError, match="line 1: the tags are numbers.*labels.txt"):
        read(path)
    (tmp_path / name).write_text(content)
    assert tagged(read(path)) == tagged([CLEAN]) and sparta.check(tmp_path)["ok"]


def test_a_parquet_file_names_its_own_tags(tmp_path):
    import pyarrow.parquet

    info = {"info": {"features": {"ner_tags": {"feature": {"names": NAMES}}}}}
    table = pyarrow.table({"tokens": [WORDS], "ner_tags": [NUMBERS]})
    table = table.replace_schema_metadata({"huggingface": json.dumps(info)})
    pyarrow.parquet.write_table(table, tmp_path / "train.parquet")
    assert tagged(read(tmp_path / "train.parquet")) == tagged([CLEAN])


@pytest.mark.parametrize("key", ["NER=", "SpaceAfter=No|name="])
def test_conll_u(tmp_path, key):
    rows = [
        f"{n}\t{word}\t_\tX\t_\t_\t0\tdep\t_\t{'_' if tag == 'O' else key + tag}"
        for n, (word, tag) in enumerate(zip(WORDS, TAGS, strict=True), 1)
    ]
    rows.insert(3, "4-5\taroad" + "\t_" * 8)
    sentence = "\n".join([f"# text = {TEXT}", *rows, "", ""])
    (tmp_path / "a.conllu").write_text(
        f"# newdoc id = a\n{sentence * 2}# newdoc id = b\n{sentence}"
    )
    first, second = read(tmp_path / "a.conllu")
    assert (first.id, second.id, first.sentences) == ("a", "b", CLEAN.sentences * 2)


def test_comments_are_passed_over_and_hashtags_are_words(tmp_path):
    (tmp_path / "a.conll").write_text("# id 1\n# a comment on O\n#MeToo B-x\n# O\nand O\nso O\n")
    assert tagged(read(tmp_path / "a.conll")) == [
        [(("#MeToo", "#", "and", "so"), ("B-x", "O", "O", "O"))]
    ]


def test_what_changes_in_reading_is_counted(tmp_path, capsys):
    text = "Delhi-based nurses marched on St. Mary's. Police came."
    spans = [
        [0, 5, "place"],
        [20, 26, "trigger"],
        [12, 26, "other"],
        [36, 48, "घटना"],
        [11, 12, "x"],
    ]
    rows = [{"text": text, "label": spans}, {"text": text, "label": spans[1:2], "relations": [{}]}]
    path = write_rows(tmp_path / "a.jsonl", [*rows, {"text": "x", "answer": "reject"}])
    first, second = read(path)
    assert wordings(first) == [
        ("place", "Delhi"),
        ("other", "nurses marched"),
        ("घटना", "Mary's. Police"),
    ]
    assert wordings(second) == [("trigger", "marched")]
    said, checked = capsys.readouterr().err, "\n".join(sparta.check(path)["warnings"])
    for count in ("cut in two: 1", "longer one: 1", "no word: 1", "whole word: 2", "annotated: 1"):
        assert count in said and count in checked


def test_label_studio_takes_finished_work_only(tmp_path, capsys):
    def value(start, end, text):
        return [{"start": start, "end": end, "text": text, "labels": ["trigger"]}]

    old, new = ({"updated_at": f"202{n}"} for n in (0, 1))
    tasks = [
        task("😀 They struck.", (value(8, 14, "struck"), new), (value(3, 7, "They"), old)),
        task("Skipped.", ([], {"was_cancelled": True})),
        task("Only guessed.", predictions=[{"result": [{"value": value(0, 4, "Only")[0]}]}]),
        task("Nothing here.", ([], {})),
    ]
    (path := tmp_path / "export.json").write_text(json.dumps(tasks))
    assert list(map(wordings, read(path))) == [[("trigger", "struck")], []]
    assert "not annotated: 2 (item 2; item 3)" in capsys.readouterr().err
    path.write_text(json.dumps([task("They struck.", (value(0, 4, "struck"), {}))]))
    with pytest.raises(InputError, match="item 1: a span says that it is 'struck'"):
        read(path)
    path.write_text(json.dumps(tasks)[:-40])
    with pytest.raises(InputError, match="item 4: not valid JSON"):
        read(path)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": "a", "spans": [{"start": 0, "end": 9, "label": "x"}]}, "only 1 characters"),
        ({"text": "a", "spans": [{"start": "0", "end": 1, "label": "x"}]}, "whole numbers"),
        ({"text": "a", "spans": [{"start": 0, "end": 1, "label": "Place"}]}, "only in case"),
        ({"text": "a", "spans": [{"start": 0, "end": 1, "label": 3}]}, "not a name"),
        ({"text": "a", "spans": ["x"]}, "not a span"),
        ({"spans": []}, '"text" is missing'),
        ({"tokens": ["a", "b"], "tags": ["O"]}, "one tag for each word"),
        ({"tokens": ["a"], "tags": ["place"]}, "not a tag"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, cause):
    path = write_rows(tmp_path / "a.jsonl", [{"text": TEXT, "spans": SPANS}, row])
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{cause}"):
        read(path)


ODD = ["a", "U.S.", "sit-in", "``", "São", "New York", "#", "&amp;", "<b>", ".", "9", "O", "a.b"]


@st.composite
def sentences(draw):
    words = draw(st.lists(st.sampled_from(ODD), min_size=1, max_size=6))
    cuts = sorted(draw(st.sets(st.integers(0, len(words)))))
    labels = st.sampled_from(["place", "Event Time"])
    runs = [(draw(labels), range(a, b)) for a, b in zip(cuts[::2], cuts[1::2], strict=False)]
    return Sentence(tuple(words), tuple(tags_of(runs, len(words))))


@given(st.lists(st.lists(sentences(), min_size=1, max_size=3), min_size=1, max_size=3))
@settings(max_examples=25)
def test_there_and_back(tmp_path_factory, parts):
    folder = tmp_path_factory.mktemp("forms")
    documents = [
        Document(tuple(own), label=n % 2, id=f"00{n}", lang="es", meta={"date": "2020", "n": [n]})
        for n, own in enumerate(parts)
    ]
    source = documents
    for form in [*FORMS, "case"]:
        source = sparta.convert(source, to=form, out=folder / f"{form}.out", overwrite=True)["out"]
        back = read(source)
        assert tagged(back) == tagged(documents), form
        about = [[(d.id, d.label, d.lang, d.meta) for d in side] for side in (back, documents)]
        assert about[0] == about[1], form


def test_convert_keeps_the_text_and_replaces_nothing(cli):
    for source, form, out in [
        (FOLDER / "doccano.jsonl", "case", "a.txt"),
        ("a.txt", "doccano", "b"),
    ]:
        assert cli("convert", source, "--to", form, "--out", out).code == 0
    assert Path("a.txt").read_text().strip() == (FOLDER / "clean.txt").read_text().strip()
    assert json.loads(Path("b").read_text()) == {"id": 1, "text": TEXT, "label": TRIPLES}
    assert "--overwrite" in cli("convert", "a.txt", "--to", "conll", "--out", "b").err
    assert "--to takes" in cli("convert", "a.txt", "--to", "pdf", "--out", "c").err
    Path("news.csv").write_text("id,text,date\n1,They struck.,2020-01-02\n")
    cli("convert", "news.csv", "--to", "label-studio", "--out", "tasks.json")
    assert json.loads(Path("tasks.json").read_text()) == [
        {"data": {"id": "1", "date": "2020-01-02", "text": "They struck."}}
    ]


def test_scoring_does_not_depend_on_the_form(tmp_path):
    guess = write_rows(tmp_path / "guess.jsonl", [{"text": TEXT, "spans": SPANS[1:]}])
    for gold in (FOLDER / "clean.txt", FOLDER / "label-studio.json", [CLEAN]):
        assert sparta.score(gold, guess)["recall"] == 75
    cut = [{"tokens": [WORDS[:3], WORDS[3:]], "tags": [TAGS[:3], TAGS[3:]]}]
    assert sparta.score([CLEAN], cut)["f1"] == sparta.score(REPORTS, iter(REPORTS))["f1"] == 100
    with pytest.raises(InputError, match="same words"):
        sparta.score([CLEAN], REPORTS[:1])


def test_convert_says_that_clusters_are_left_out(tmp_path, capsys):
    sentence = sparta.Sentence(("Workers", "marched"), ("O", "B-trigger"), event=0)
    result = sparta.convert([sparta.Document((sentence,))], to="conll", out=tmp_path / "a.conll")
    assert result["spans"] == 1 and "without the clusters" in capsys.readouterr().err

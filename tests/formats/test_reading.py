import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta import Document, InputError, Sentence, read, write_case
from sparta.formats.origins import origins_path, write_origins
from sparta.formats.overlap import fingerprint
from sparta.subtasks import subtask_of

CLEAN = (
    "SAMPLE_START\tO\nFarmers\tB-participant\nmarched\tB-trigger\n[SEP]\tO\nSão\tB-place\n"
    "Paulo\tI-place\n\nSAMPLE_START\tO\nNothing\tO\n\n"
)
DOCUMENTS = [
    Document(
        (
            Sentence(("Farmers", "marched"), ("B-participant", "B-trigger")),
            Sentence(("São", "Paulo"), ("B-place", "I-place")),
        )
    ),
    Document((Sentence(("Nothing",), ("O",)),)),
]
ODD_WORDS = [*'#"\u200b\u200d\ufeff\ufffd\u00a0\x85\x91', "#MeToo", "null", "N/A", "<s>", "O", "{"]
ODD_WORDS += ["10\u00a0000", "a\u2028b", "a\x0bb", "a\x0c", "New York", "-DOCSTART-"]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        "\n" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n\n", "\n\n\n"),
        CLEAN.replace("\n\n", "\n\t\n"),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "    "),
        CLEAN.replace("SAMPLE_START", "\ufeffSAMPLE_START"),
        CLEAN.replace("B-trigger", "I-trigger"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(saved, text):
    assert read(saved(text)) == DOCUMENTS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("marched\tB", "marchedB", "line 3: .*fused"),
        ("marched\tB-trigger", "marched", "line 3: .*no tag"),
        ("marched\tB-trigger", "\tB-trigger", "line 3: .*no tag"),
        ("B-trigger", "B-trigger.", "line 3: .*not a tag"),
        ("B-trigger", "trigger", "line 3: .*not a tag"),
        ("B-trigger", "VBD\tB-trigger", "line 3: .*not a tag"),
        ("I-place", "I-Place", "line 6: .*only in case from 'place' on line 5"),
        ("Paulo", "\nPaulo", "line 7: .*blank line inside a document"),
        ("O\nNothing", "B-place\nNothing", "line 8: SAMPLE_START must carry the tag O"),
        ("SAMPLE_START\tO\nFarmers", "Farmers", "line 1: .*must be SAMPLE_START"),
        ("SAMPLE_START\tO", "SAMPLE_START", "line 2: .*has a tag"),
        (CLEAN, " \n", "is empty"),
        (CLEAN, "Farmers marched on Monday.", "sparta extract"),
    ],
)
def test_a_fault_names_the_file_line_and_cause(saved, old, new, message):
    with pytest.raises(InputError, match=f"data.txt.*{message}"):
        read(saved(CLEAN.replace(old, new)))


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_needs_the_option(saved, encoding):
    path = saved(CLEAN, encoding=encoding)
    with pytest.raises(InputError, match="data.txt.*--encoding"):
        read(path)
    assert read(path, encoding) == DOCUMENTS
    with pytest.raises(InputError, match="Unknown encoding"):
        read(path, "hex")


@given(
    st.lists(st.lists(st.lists(st.sampled_from(ODD_WORDS), min_size=1, max_size=4), max_size=3)),
    st.sampled_from([None, "O", "B-place"]),
)
def test_odd_words_come_back_unchanged(tmp_path_factory, documents, tag):
    path = tmp_path_factory.getbasetemp() / "odd.txt"
    documents = [
        Document(tuple(Sentence(tuple(words), tag and (tag,) * len(words)) for words in document))
        for document in [[], *documents]
    ]
    write_case(path, documents)
    assert read(path) == documents


def test_writing_gives_the_official_bytes_or_nothing(tmp_path):
    write_case(tmp_path / "out.txt", DOCUMENTS)
    for word in ("a\tb", "a\nb", "[SEP]", ""):
        with pytest.raises(InputError, match="cannot hold"):
            write_case(tmp_path / "out.txt", [Document((Sentence((word,)),))])
    assert (tmp_path / "out.txt").read_bytes() == CLEAN.encode()


@pytest.mark.parametrize("tags", ["I-PER I-PER B-PER", "B-PER I-PER B-PER", "B-PER E-PER S-PER"])
def test_conll_schemes_become_iob2(saved, tags):
    rows = "".join(
        f"{word} NNP I-NP {tag}\n" for word, tag in zip("AB#", tags.split(), strict=True)
    )
    (document,) = read(saved(f"-DOCSTART- -X- -X- O\n\n{rows}\n{rows}"))
    assert document.sentences == (Sentence(("A", "B", "#"), ("B-PER", "I-PER", "B-PER")),) * 2


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("a O\n\nb O\n\nc O", [1, 1, 1]),
        ("a O\n\nb O\n\n-DOCSTART- O\n\nc O\n\n-DOCSTART- O\n", [2, 1]),
        ("-DOCSTART- -DOCSTART- O\na N O\n-DOCSTART- -DOCSTART- O\nb N O\n", [1, 1]),
    ],
)
def test_conll_documents(saved, text, sizes):
    assert [len(document.sentences) for document in read(saved(text))] == sizes


def test_conll_faults(saved):
    with pytest.raises(InputError, match="line 2: .*no tag"):
        read(saved("a O\nb\n"))
    assert read(saved("1 a O\n2 b O\n3 c O\n"))[0].words == ["a", "b", "c"]


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_subtask_1_keeps_text_offsets_and_ids(saved):
    rows = [{"id": "007", "text": "Men struck. It end\ud83d", "label": 1}]
    path = saved(lines(*rows, {"id": 7, "text": " ", "label": 0}), "pt-train.json")
    first, empty = read(path)
    assert (subtask_of(path).number, first.id, first.label, first.lang) == (1, "007", 1, "pr")
    assert first.words == ["Men", "struck", ".", "It", "end", "\ufffd"]
    assert first.sentences[1].offsets[0] == (12, 14)
    assert (empty.id, empty.label, empty.sentences) == (7, 0, ())


def test_subtask_2_is_one_sentence_a_row(saved):
    (document,) = read(saved(lines({"id": 1, "sentence": "One. Two.", "label": 1})), lang="pt")
    assert (document.label, document.lang) == (None, "pr")
    assert [sentence.label for sentence in document.sentences] == [1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ('{"id": 2, "text": "b", "label": 2}', "0 or 1"),
        ('{"id": 2, "text": "b", "label": [1]}', "0 or 1"),
        ('{"id": 2, "text": "b"}', "Label every row or none"),
        ('{"id": 2, "text": null, "label": 1}', "not a string"),
        ('{"id": 2.5, "text": "b", "label": 1}', "whole number or a string"),
        ('{"id": 2, "text": "b', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:40],
)
def test_a_faulty_row_is_named(saved, row, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read(saved(lines({"id": 1, "text": "a", "label": 0}) + row))


def test_a_corpus_folder_keeps_split_and_origin(saved, tmp_path):
    row = {"id": "a", "text": "Uno. Dos.", "lang": "pt", "label": 1, "split": "test", "origin": "f"}
    saved(lines(row), "part.jsonl")
    (one,) = read(tmp_path)
    assert (one.lang, one.label, one.origin, one.meta["split"]) == ("pr", 1, "f", "test")
    assert (subtask_of(tmp_path).number, len(one.sentences)) == (1, 2)


def test_origins_follow_their_documents_and_edits_are_noticed(saved):
    path = saved(CLEAN)
    origins = [fingerprint(Document((Sentence((word,)),))) for word in ("one", "two")]
    write_origins(path, [replace(d, origin=o) for d, o in zip(DOCUMENTS, origins, strict=True)])
    write_case(path, DOCUMENTS[::-1])
    assert [document.origin for document in read(path)] == origins[::-1]
    with pytest.raises(InputError, match="line 8: .*edited"):
        read(saved(CLEAN.replace("Nothing", "Something")))
    for record, message in [('{"version": 2}', "Upgrade"), ("[", "damaged")]:
        origins_path(path).write_text(record)
        with pytest.raises(InputError, match=message):
            read(path)

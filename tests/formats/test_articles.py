import csv
import gzip
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.errors import InputError
from sparta.extraction.survey import survey
from sparta.formats.article_files import open_articles
from sparta.formats.articles import EMPTY, MAX_CHARACTERS
from sparta.formats.columns import Columns


def read(*paths, format=None, encoding="utf-8", **columns):
    with open_articles(paths, format, Columns(**columns), encoding) as sources:
        survey(sources)
        return list(sources)


def triples(articles):
    return [(article.id, article.text, dict(article.meta)) for article in articles]


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        'id,text,zip\n007,"Uno, dos;\ntres",01234\nN/A,null,\n',
        '\ufeffID;Text;zip\r\n007;"Uno, dos;\ntres";01234\r\n;;\r\n\r\nN/A;null;',
        'Id\t TEXT \tzip\n007\t"Uno, dos;\ntres"\t01234\nN/A\tnull\n',
        'sep=;\nid;body;zip\n007;"Uno, dos;\ntres";01234\nN/A;null;\n',
        'News, 2020;;\n;;\nArticle ID;Texto;zip\n007;"Uno, dos;\ntres";01234\nN/A;null;\n',
        ',id,text,zip,,\r,007,"Uno, dos;\ntres",01234,,\r,N/A,null,,,\r',
    ],
)
def test_tables_as_spreadsheets_save_them(file, content):
    assert triples(read(file("news.csv", content))) == [
        ("007", "Uno, dos;\ntres", {"zip": "01234"}),
        ("N/A", "null", {"zip": ""}),
    ]


@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_cells_come_back(tmp_path_factory, cells, delimiter):
    rows = [(f"0{n}", f"{text}x", note) for n, (text, note) in enumerate(cells)]
    saved = io.StringIO(newline="")
    csv.writer(saved, delimiter=delimiter).writerows([("id", "text", "note"), *rows])
    (path := tmp_path_factory.getbasetemp() / "cells.csv").write_bytes(saved.getvalue().encode())
    found = read(path)
    assert [(a.id, a.text, a.meta["note"]) for a in found] == rows


def test_one_column_keeps_its_commas_and_rows_are_named_by_line(file):
    articles = read(file("news.csv", 'text\nOne, two\n"Three; four"\n'))
    assert triples(articles) == [("news.csv:2", "One, two", {}), ("news.csv:3", "Three; four", {})]


def test_an_unclear_text_column_is_asked_for(file):
    path = file("news.csv", "key;kind;words\n1;article;They marched.\n")
    with pytest.raises(InputError, match="'key', 'kind', 'words'.*--text-column"):
        read(path)
    with pytest.raises(InputError, match="no column 'nr'.*--id-column"):
        read(path, text="words", id="nr")
    assert triples(read(path, text="Words", id="KEY")) == [
        ("1", "They marched.", {"kind": "article"})
    ]
    with pytest.raises(InputError, match="'body' or 'content'"):
        read(file("two.csv", "body,content\na,b\n"))
    with pytest.raises(InputError, match="'words'.*--text-column"):
        read(file("news.jsonl", '{"words": "They marched."}\n'))


def test_repeated_and_missing_column_names_lose_nothing(file):
    (article,) = read(file("news.csv", "id,text,tag,tag,\n1,x,a,b,c\n"))
    assert article.meta == {"tag": "a", "tag_4": "b", "column_5": "c"}


def test_faulty_rows_are_reported_and_the_rest_read(file):
    articles = read(file("news.csv", 'id,text\n1,\n2,one, two\n3,"a" b\n4,Fine.\n'))
    assert [article.id for article in articles] == ["1", "2", "news.csv:4", "4"]
    assert articles[0].problem == EMPTY
    assert "3 cells under a header of 2" in articles[1].problem
    assert "quote" in articles[2].problem
    assert articles[3].text == "Fine."


def test_an_unclosed_quote_never_swallows_rows(file):
    with pytest.raises(InputError, match="line 2: a quote"):
        read(file("news.csv", 'id,text\n1,"Open\n2,Next\n'))


def test_unquoted_tsv_may_open_with_a_quotation(file):
    (article,) = read(file("news.tsv", 'id\ttext\n1\t"We won," she said.\n'))
    assert article.text == '"We won," she said.'


def test_a_table_in_another_encoding(file):
    path = file("news.csv", "id,text\n1,Bogotá\n".encode("cp1252"))
    with pytest.raises(InputError, match="news.csv.*--encoding"):
        read(path)
    assert read(path, encoding="cp1252")[0].text == "Bogotá"
    with pytest.raises(InputError, match="Unknown encoding 'ansii'"):
        read(path, encoding="ansii")


def test_json_lines_keep_types_and_survive_bad_lines(file):
    lines = [
        '\ufeff{"id": 7, "text": "a\u2028b \\ud83d", "tags": [1]}',
        "",
        '{"id": 8, "text": "cut',
        '{"id": 9, "text": 5}',
        '{"id": 10}',
        "3",
        '{"ID": "011", "Body": "Fine."}',
    ]
    articles = read(file("news.jsonl.gz", gzip.compress("\r\n".join(lines).encode())))
    assert triples(a for a in articles if not a.problem) == [
        (7, "a\u2028b \ufffd", {"tags": [1]}),
        ("011", "Fine.", {}),
    ]
    assert [a.id for a in articles if a.problem] == ["news.jsonl.gz:3", 9, 10, "news.jsonl.gz:6"]


def test_a_stray_byte_costs_one_json_line(file):
    path = file("news.jsonl", b'{"id": 1, "text": "Bogot\xe1"}\n{"id": 2, "text": "Lima"}\n')
    first, second = read(path)
    assert (first.id, second.text) == (1, "Lima") and "--encoding" in first.problem
    assert read(path, encoding="latin-1")[0].text == "Bogotá"


def test_a_json_array(file):
    path = file("news.json", json.dumps([{"id": 0, "text": "One."}], indent=2))
    assert triples(read(path)) == [(0, "One.", {})]


def test_a_folder_reports_what_it_cannot_read(file, tmp_path):
    file("10.txt", "\ufeffTen.\r\n")
    file("2.TXT", "Two.")
    file("deep/2.txt", " \n")
    file("latin.txt", b"Bogot\xe1")
    file("long.txt", "x" * (MAX_CHARACTERS + 1))
    file("scan.pdf", "%PDF")
    file("totals.csv", "a,b\n1,2\n")
    file(".DS_Store", b"\0")
    file("earlier/extraction.json", "{}")
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    (tmp_path / "lost.txt").symlink_to("nowhere")
    articles = read(tmp_path, tmp_path / "2.TXT")
    assert triples(articles[:2]) == [("2.TXT", "Two.", {}), ("10.txt", "Ten.\r\n", {})]
    reasons = {
        "deep/2.txt": "empty",
        "latin.txt": "--encoding",
        "long.txt": "2,000,000",
        "lost.txt": "cannot be read",
        "scan.pdf": "--input-format",
        "totals.csv": "--text-column",
    }
    assert [article.id for article in articles[2:]] == list(reasons)
    assert all(reasons[article.id] in article.problem for article in articles[2:])


def test_files_of_one_name_get_distinct_ids(file):
    articles = read(file("a/1.txt", "One."), file("b/1.txt", "Two."))
    assert [article.id for article in articles] == ["a/1.txt", "b/1.txt"]


def test_a_corpus_folder_gives_its_articles_and_not_its_records(file, tmp_path):
    from sparta.corpus.stages import Shard, open_stage

    with open_stage("clean", tmp_path / "corpus", {}, []) as stage:
        shard = Shard(read=2, articles=[{"id": "a", "text": "Kept.", "lang": "en"}])
        shard.drop({"id": "b"}, "too short")
        stage.write(0, shard)
    assert triples(read(tmp_path / "corpus")) == [("a", "Kept.", {"lang": "en"})]


@pytest.mark.parametrize(
    ("content", "id", "text"),
    [
        ("Well, they marched.\n", "stdin", "Well, they marched.\n"),
        ('{"id": 1, "text": "One."}\n', 1, "One."),
        ("ID;Text\n01;One.\n", "01", "One."),
    ],
)
def test_standard_input(monkeypatch, content, id, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert triples(read("-")) == [(id, text, {})]


def test_no_input_is_a_mistake(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "missing")
    with pytest.raises(InputError, match="holds no articles"):
        read(tmp_path)

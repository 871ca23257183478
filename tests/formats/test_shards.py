import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparta.corpus.articles import read_articles
from sparta.errors import InputError
from sparta.formats.json_lines import write_objects
from tests.corpus.news_site import write_rows


@given(st.lists(st.text(), max_size=5))
def test_any_text_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    write_objects(path, [{"text": text} for text in texts])
    assert [article["text"] for article in read_articles(path)] == texts


def test_a_folder_gives_its_plain_and_gzipped_shards_in_order(tmp_path):
    write_rows(tmp_path / "news/b.jsonl", [{"text": "two", "id": 0, "lang": "pt-BR", "label": "1"}])
    (tmp_path / "news/a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "one"}'))
    (tmp_path / "news/._a.jsonl").write_bytes(b"\xff")
    assert list(read_articles(tmp_path / "news")) == [
        {"id": "a.jsonl.gz:1", "url": None, "text": "one", "lang": None, "source": "news"},
        {"id": 0, "url": None, "text": "two", "lang": "pr", "source": "news", "label": 1},
    ]


def test_a_file_saved_on_windows_and_a_halved_emoji(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_bytes(b'\xef\xbb\xbf{"text": "a"}\r\n\r\n{"text": "b\\ud83d"} ')
    assert [article["text"] for article in read_articles(path)] == ["a", "b\ufffd"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'[{"text": "a"}]', "not a JSON object"),
        (b'{"body": "a"}', 'no "text"'),
        (b'{"url": "http://127.0.0.1/"}', "sparta corpus fetch"),
    ],
)
def test_a_fault_names_its_line_and_cause(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_bytes(b'{"text": "fine"}\n' + line)
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{cause}"):
        list(read_articles(tmp_path))


def test_a_shard_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(b'{"text": "caf\xe9"}')
    with pytest.raises(InputError, match="a.jsonl is not utf-8"):
        list(read_articles(tmp_path))


def test_a_cut_gzip_file_is_refused(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "a"}\n' * 50)[:-10])
    with pytest.raises(InputError, match="not a whole gzip"):
        list(read_articles(tmp_path))


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"version": 1, "status": "unfinished", "command": "sparta corpus fetch"}, "unfinished"),
        ({"version": 1, "status": "finished", "result": {"shards": 2}}, "only 1 of its 2"),
        ({"version": 99}, "Upgrade sparta"),
    ],
)
def test_a_stage_that_is_not_whole_is_refused(tmp_path, record, cause):
    write_rows(tmp_path / "a.jsonl", [{"text": "a"}])
    (tmp_path / "stage.json").write_text(
        json.dumps({"command": "", "settings": {}, "input": ""} | record)
    )
    with pytest.raises(InputError, match=cause):
        read_articles(tmp_path)

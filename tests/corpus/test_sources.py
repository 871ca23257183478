import csv
import hashlib
import io
import json
import zipfile

import pytest

from sparta.corpus.articles import read_articles
from sparta.corpus.countlove import countlove
from sparta.corpus.gdelt import gdelt
from sparta.corpus.polusa import polusa
from sparta.errors import InputError
from tests.corpus.news_site import export_row, rejects_of


def link(name):
    return f"http://127.0.0.1/{name}"


def urls(folder):
    return [article["url"] for article in read_articles(folder, need="url")]


def zipped(rows):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export.CSV", rows)
    return content.getvalue()


def test_gdelt_keeps_root_code_14_once(cli, tmp_path):
    (exports := tmp_path / "exports").mkdir()
    rows = [
        export_row(link("a"), "140"),
        export_row(link("a#top"), "145"),
        export_row(link('"b'), "1411"),
        export_row(link("c"), "014"),
        export_row(link("d"), "14", root="01"),
        export_row("BBC Monitoring"),
        "cut\trow\n",
    ]
    (exports / "1.export.CSV").write_text("".join(rows), newline="\r\n")
    (exports / "2.export.CSV.zip").write_bytes(zipped(rows[0] + export_row(link("e"))))
    (exports / "2.mentions.CSV").write_text("other\n")
    result = cli("corpus", "gdelt", exports, "--out", "urls", "--json").json
    assert urls(tmp_path / "urls") == [link("a"), link('"b'), link("e")]
    assert (result["read"], result["written"]) == (9, 3)
    assert result["dropped"] == {
        "repeated_url": 2,
        "not_protest": 2,
        "not_a_url": 1,
        "malformed_row": 1,
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.CSV", "a,b,c\n", "61 tab-separated"),
        ("a.CSV", "", "61 tab-separated"),
        ("a.CSV", "\t".join(['"14"'] * 61), "unquoted"),
        ("a.zip", "a,b,c\n", "damaged zip"),
    ],
)
def test_gdelt_refuses_other_files(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        gdelt(tmp_path / name, out=tmp_path / "out")


@pytest.fixture
def feed(site):
    def publish(name, url):
        site.routes[f"/{name}"] = content = zipped(export_row(link(url)) + export_row(link("all")))
        return f"{len(content)} {hashlib.md5(content).hexdigest()} {site.url}/old/{name}\n"

    site.routes["/masterfilelist.txt"] = (
        publish("20191023234500.export.CSV.zip", "early")
        + publish("20191024000000.export.CSV.zip", "a")
        + publish("20191024000000.mentions.CSV.zip", "mention")
        + "a broken line\n"
        + publish("20191024001500.export.CSV.zip", "missing")
        + publish("20191025000000.export.CSV.zip", "damaged")
        + publish("20191025234500.export.CSV.zip", "c")
        + publish("20191026000000.export.CSV.zip", "late")
    )
    site.routes["/masterfilelist-translation.txt"] = publish(
        "20191024000000.translation.export.CSV.zip", "b"
    )
    del site.routes["/20191024001500.export.CSV.zip"]
    site.routes["/20191025000000.export.CSV.zip"] = zipped(export_row(link("tampered")))
    return {"since": "2019-10-24", "until": "2019-10-25", "base_url": site.url, "workers": 1}


def test_both_feeds_are_verified_and_gaps_reported(feed, tmp_path):
    result = gdelt(out=tmp_path, **feed)
    assert urls(tmp_path) == [link(name) for name in ("a", "all", "b", "c")]
    assert result["notes"] == {
        "files_read": 3,
        "files_missing": 1,
        "files_damaged": 1,
        "files_not_listed": 2 * 2 * 96 - 5,
    }
    assert [(row["url"].rpartition("/")[2], row["reason"]) for row in rejects_of(tmp_path)] == [
        ("20191024001500.export.CSV.zip", "file_missing"),
        ("20191025000000.export.CSV.zip", "file_damaged"),
    ]


def test_a_failing_server_stops_the_feed_and_it_resumes(feed, site, tmp_path):
    path = "/20191025234500.export.CSV.zip"
    content, site.routes[path] = site.routes[path], (500, {}, "")
    with pytest.raises(InputError, match="again to resume"):
        gdelt(out=tmp_path, **feed)
    site.routes[path] = content
    gdelt(out=tmp_path, **feed)
    assert urls(tmp_path) == [link(name) for name in ("a", "all", "b", "c")]
    assert len(site.times("/20191024000000.export.CSV.zip")) == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"until": None}, "both --since and --until"),
        ({"since": "10/24/2019"}, "not a date"),
        ({"since": "2020-01-01"}, "is after"),
        ({"since": "2014-01-01", "until": "2014-01-02"}, "list no export"),
    ],
)
def test_faulty_dates(feed, tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        gdelt(out=tmp_path, **feed | change)


def test_countlove_gives_labels_and_splits(tmp_path):
    rows = [("a", [], False), ("b", [{"event_id": 1}], True), ("c", [], False), ("c", [{}], True)]
    listed = [
        {"article_id": number, "url": link(name), "events": events, "test_set": is_test}
        for number, (name, events, is_test) in enumerate(rows, 1)
    ]
    (path := tmp_path / "data.json").write_text(json.dumps({"articles": listed}), "utf-8-sig")
    assert countlove(path, out=tmp_path / "out")["dropped"] == {"repeated_url": 1}
    found = [(a["id"], a["label"], a["split"]) for a in read_articles(tmp_path / "out", "url")]
    assert found == [
        ("countlove-1", 0, "train"),
        ("countlove-2", 1, "test"),
        ("countlove-3", 1, "test"),
    ]
    del listed[1]["events"]
    path.write_text(json.dumps({"articles": listed}))
    with pytest.raises(InputError, match='article 2: no "events"'):
        countlove(path, out=tmp_path / "other")


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig")])
def test_polusa_reads_long_bodies_with_newlines(tmp_path, delimiter, encoding):
    body = 'They said "no".\nCafé owners, too. ' + "word " * 40_000 + "end"
    with (tmp_path / "2017.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            [
                ["id", "outlet", "headline", "lead", "body", "url"],
                ["1", "NPR", "Strike", "They said...", body, link("a")],
                ["2", "NPR", "Again", "", "Again", link("a")],
                [],
                ["3", "NPR", "", "", "", link("b")],
                ["4", "", "N/A", "A lead.", "null", ""],
            ]
        )
    assert polusa(tmp_path, out=tmp_path / "out")["dropped"] == {"repeated_url": 1, "no_text": 1}
    first, second = read_articles(tmp_path / "out")
    assert (first["text"], first["outlet"], first["lang"]) == (f"Strike\n{body}", "NPR", "en")
    assert second["text"] == "N/A\nA lead.\nnull"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"id,body\n", "holds no articles"),
        (b"id,text\n1,a\n", "no `body` column"),
        (b'id,body\n1,"a\nb"\n2,c,d\n', "line 4: 3 cells"),
        (b'id,body\n1,"never closed\n2,b\n', "line 2: a quote opens"),
        (b"id,body\n1,caf\xe9\n", "--encoding"),
    ],
)
def test_polusa_faults_stop_it_before_it_writes(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        polusa(tmp_path, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()

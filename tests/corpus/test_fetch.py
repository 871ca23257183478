import asyncio
import gzip
import subprocess
import sys
import threading
import time
from itertools import repeat

import pytest

from sparta.corpus.articles import read_articles
from sparta.corpus.fetch import fetch
from sparta.errors import InputError
from sparta.formats.web_pages import article_text
from tests.corpus.news_site import page, rejects_of, serving, story, write_rows

LOCAL = {"allow": ["127.0.0.1"], "delay": 0, "workers": 1}


@pytest.fixture
def outcomes(tmp_path, site):
    """Fetch paths of the site, or whole URLs. Gives each one's text, or its reason for none."""

    def run(*links, **options):
        rows = [{"id": n, "url": site.url * (x[0] == "/") + x} for n, x in enumerate(links)]
        out = tmp_path / "out"
        fetch(write_rows(tmp_path / "urls.jsonl", rows), out=out, **LOCAL | options)
        found = {article["id"]: article["text"] for article in read_articles(out)}
        found |= {row["id"]: row["reason"] for row in rejects_of(out)}
        return [found[number] for number in range(len(links))]

    return run


def redirect(to):
    return 302, {"Location": to}, ""


def test_the_command_keeps_labels_and_counts_the_rest(cli, site, tmp_path):
    site.routes = {"/a": redirect("/b"), "/b": page(story(1))}
    first = {
        "id": 7,
        "url": f"{site.url}/a",
        "lang": "en",
        "source": "s",
        "label": 1,
        "split": "test",
    }
    write_rows(tmp_path / "urls/0.jsonl", [first, first, {"url": f"{site.url}/gone"}])
    options = ["--allow", "127.0.0.1", "--delay", 0, "--workers", 1]
    outcome = cli("corpus", "fetch", "urls", "--out", "my news", "--json", *options)
    assert outcome.json["dropped"] == {"repeated_url": 1, "http_404": 1}
    assert list(read_articles("my news")) == [
        first | {"text": story(1), "final_url": f"{site.url}/b"}
    ]
    assert "Next: sparta corpus clean 'my news' --out 'my news-clean'" in outcome.err
    assert len(site.times("/robots.txt")) == 1


def test_by_default_no_spelling_of_loopback_is_connected_to(outcomes, site):
    hosts = ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "user@127.0.0.1"]
    links = [f"http://{host}:{site.server_port}/a" for host in hosts]
    assert outcomes(*links, allow=[]) == ["not_public"] * 4
    assert site.connections == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
def test_redirects_are_guarded_too(outcomes, site, path):
    with serving("127.0.0.2") as inner:
        site.routes = {"/a": page(story(1)), path: redirect(f"{inner.url}/a")}
        assert outcomes("/a") == ["not_public"]
        assert inner.connections == 0


def test_robots_rules_hold_after_a_redirect(outcomes, site):
    site.routes = {
        "/robots.txt": "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: sparta\nDisallow: /paid",
        "/free": page(story(1)),
        "/moved": redirect("/paid/a"),
    }
    assert outcomes("/free", "/paid/b", "/moved") == [story(1), *["robots_disallowed"] * 2]
    assert not [path for path, _ in site.requests if path.startswith("/paid")]


def test_a_site_whose_robots_file_fails_is_not_fetched(outcomes, site):
    site.routes = {"/robots.txt": (503, {}, ""), "/a": page(story(1))}
    assert outcomes("/a") == ["robots_unavailable"]
    assert not site.times("/a")


@pytest.mark.parametrize(("robots", "delay"), [("", 0.1), ("User-agent: *\nCrawl-delay: 0.1", 0)])
def test_requests_to_one_host_are_spaced(outcomes, site, robots, delay):
    site.routes["/robots.txt"], start = robots, time.monotonic()
    outcomes("/a", "/b", "/c", delay=delay)
    assert len(site.requests) == 4
    assert all(moment >= start + 0.1 * n for n, (_, moment) in enumerate(site.requests))


def test_downloads_overlap(outcomes, site):
    together = threading.Barrier(3, timeout=20)
    site.routes = {f"/{n}": lambda n=n: (together.wait(), page(story(n)))[1] for n in range(3)}
    assert outcomes("/0", "/1", "/2") == [story(n) for n in range(3)]


def test_retry_after_pauses_the_whole_host(outcomes, site):
    answers = iter([(429, {"Retry-After": "1"}, ""), page(story(1))])
    site.routes = {"/a": lambda: next(answers), "/b": page(story(2))}
    assert outcomes("/a", "/b", concurrency=1) == [story(1), story(2)]
    refused, again = site.times("/a")
    assert min(again, *site.times("/b")) >= refused + 1


def test_a_long_retry_after_is_obeyed_by_leaving_and_rejects_can_be_fetched(
    outcomes, site, tmp_path
):
    site.routes = {"/a": (503, {"Retry-After": "86400"}, ""), "/b": page(story(2))}
    assert outcomes("/a", "/b", concurrency=1) == ["retry_later"] * 2
    assert len(site.requests) == 2
    site.routes["/a"] = page(story(1))
    fetch(tmp_path / "out/rejects.ndjson", out=tmp_path / "again", **LOCAL)
    found = [(a["id"], a["text"], "reason" in a) for a in read_articles(tmp_path / "again")]
    assert found == [(0, story(1), False), (1, story(2), False)]


def test_pages_that_are_not_articles(outcomes, site):
    cases = {
        "/endless": ((200, {}, repeat(b"x" * 10_000)), "too_large"),
        "/packed": ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 10**6)), "too_large"),
        "/cut": ((200, {"Content-Length": "9000"}, page(story(1))), "connection_failed"),
        "/pdf": ((200, {"Content-Type": "application/pdf"}, "%PDF"), "not_html"),
        "/loop": (redirect("/loop"), "too_many_redirects"),
        "/file": (redirect("file:///a.html"), "bad_url"),
        "/old": (redirect("/"), "redirected_to_front_page"),
        "/blank": ("<html><body></body></html>", "no_text"),
        "/broken": ((500, {}, ""), "http_500"),
    }
    site.routes = {path: answer for path, (answer, _) in cases.items()} | {"/": page(story(1))}
    assert outcomes(*cases, max_bytes=50_000) == [reason for _, reason in cases.values()]
    assert len(site.times("/broken")) == 3


def test_a_dripping_page_runs_out_of_time(outcomes, site):
    site.routes["/slow"] = 200, {}, (time.sleep(0.02) or "x" for _ in repeat(0))
    assert outcomes("/slow", timeout=0.3) == ["timeout"]


@pytest.mark.parametrize(
    ("encoding", "charset", "meta"),
    [("cp1252", "ISO-8859-1", ""), ("utf-8", "ISO-8859-1", ""), ("cp1252", "none", "windows-1252")],
)
def test_encodings(encoding, charset, meta):
    text = "Los niños y la policía marcharon “juntos” por la avenida después de la reunión. " * 4
    html = page(text).replace("<head>", f'<head><meta charset="{meta}">')
    assert article_text(html.encode(encoding), charset, 60) == text.strip()


def test_finding_the_text_runs_out_of_time_too():
    html = page("\n".join(story(n) for n in range(500)))
    assert article_text(html.encode(), None, 1e-3) is None


def test_a_killed_fetch_resumes_without_loss_or_repeats(site, tmp_path):
    reached, release = threading.Event(), threading.Event()
    site.routes = {f"/{n}": page(story(n)) for n in range(8)}
    site.routes["/5"] = lambda: (reached.set(), release.wait(), page(story(5)))[2]
    (urls := tmp_path / "urls.txt").write_text("".join(f"{site.url}/{n}\r\n" for n in range(8)))
    options = "--allow 127.0.0.1 --delay 0 --workers 1 --concurrency 1 --shard-size 3"
    command = [sys.executable, "-m", "sparta", "corpus", "fetch", urls, "--out", tmp_path / "out"]
    with subprocess.Popen([*command, *options.split()], stderr=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.kill()
    release.set()
    with pytest.raises(InputError, match="unfinished"):
        read_articles(tmp_path / "out")
    with (tmp_path / "out/.work/00000001.journal").open("a") as journal:
        journal.write('{"position": 2, "arti')
    assert fetch(urls, out=tmp_path / "out", shard_size=3, **LOCAL)["read"] == 8
    assert [a["text"] for a in read_articles(tmp_path / "out")] == [story(n) for n in range(8)]
    assert [len(site.times(f"/{n}")) for n in range(8)] == [1, 1, 1, 1, 1, 2, 1, 1]


def test_it_runs_inside_a_notebooks_event_loop(outcomes, site):
    async def cell():
        return outcomes("/a")

    site.routes["/a"] = page(story(1))
    assert asyncio.run(cell()) == [story(1)]

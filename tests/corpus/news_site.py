"""A news site on loopback, and the files that the sources publish."""

import json
import random
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_WORDS = (
    "the workers students farmers police marched protested against council government said that "
    "they would return with their families because wages have not been paid and schools were "
    "closed after crowd gathered outside during morning while officials promised new talks"
)


def story(number, sentences=5):
    """English text that shares next to nothing with the story of any other number."""
    draw = random.Random(number)
    lines = (" ".join(draw.choices(_WORDS.split(), k=14)) for _ in range(sentences))
    return " ".join(f"{line.capitalize()}." for line in lines)


def page(text):
    paragraphs = "".join(f"<p>{line}</p>" for line in text.splitlines())
    return (
        '<html><head><title>News</title></head><body><nav><a href="/">Home</a></nav>'
        f"<article>{paragraphs}</article><footer>Copyright notice</footer></body></html>"
    )


def export_row(url, code="141", root=None):
    columns = [""] * 61
    columns[1], columns[26], columns[28], columns[60] = "20191024", code, root or code[:2], url
    return "\t".join(columns) + "\n"


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def rejects_of(folder):
    return [json.loads(line) for line in (folder / "rejects.ndjson").read_bytes().splitlines()]


def contents_of(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


class Site(ThreadingHTTPServer):
    """`routes` maps a path to a body, to (status, headers, body), or to a function giving one."""

    request_queue_size = 64

    def __init__(self, address):
        super().__init__((address, 0), _Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.routes, self.requests, self.connections = {}, [], 0

    def verify_request(self, *_):
        self.connections += 1
        return True

    def times(self, path):
        return [moment for asked, moment in self.requests if asked == path]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, time.monotonic()))
        answer = self.server.routes.get(self.path, (404, {}, ""))
        answer = answer() if callable(answer) else answer
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Type": "text/html"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, str | bytes) else body:
                self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    def log_message(self, *_):
        pass


@contextmanager
def serving(address="127.0.0.1"):
    with Site(address) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()

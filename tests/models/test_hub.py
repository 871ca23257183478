"""A hub model with only pickled weights, served from loopback."""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
import torch
from safetensors.torch import load_file

from sparta import InputError
from sparta.models.checkpoint import open_checkpoint
from sparta.models.masked import load_masked_model

OPEN = """
import sys
from sparta import InputError
from sparta.models.checkpoint import open_checkpoint
for name in sys.argv[1:]:
    try:
        print(len(open_checkpoint(name).weights()))
    except InputError as problem:
        print(repr(str(problem)))
"""


def sha1(content):
    return hashlib.sha1(content).hexdigest()


class Hub(BaseHTTPRequestHandler):
    """`server.models` maps a name to the author of its pull request and each revision's files."""

    def do_GET(self):
        self.server.asked.append(self.path)
        parts = list(map(unquote, urlsplit(self.path).path.split("/")[1:]))
        is_api = parts[0] == "api"
        owner, name, action, *rest = parts[2:] if is_api else parts
        author, revisions = self.server.models[name]
        commits = {sha1(f"{name} {revision}".encode()): revision for revision in revisions}
        if action == "discussions":
            request = {"num": 7, "title": "Adding `safetensors` variant of this model"}
            request |= {"author": {"name": author}, "status": "open", "isPullRequest": True}
            request |= {"createdAt": "2024-01-01T00:00:00.000Z"}
            request |= {"repo": {"name": f"{owner}/{name}", "type": "model"}}
            return self.answer({"count": 1, "start": 0, "discussions": [request]})
        revision = commits.get(rest[0], rest[0])
        files, commit = revisions[revision], sha1(f"{name} {revision}".encode())
        if action == "revision":
            siblings = [{"rfilename": path} for path in files]
            return self.answer({"id": f"{owner}/{name}", "sha": commit, "siblings": siblings})
        if action == "tree":
            entries = ((path, len(content), sha1(content)) for path, content in files.items())
            return self.answer(
                [{"type": "file", "path": p, "size": n, "oid": h} for p, n, h in entries]
            )
        self.answer(files[rest[1]], {"X-Repo-Commit": commit, "ETag": f'"{sha1(files[rest[1]])}"'})

    do_HEAD = do_GET

    def answer(self, body, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(200)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_the_hubs_own_conversion_is_used_and_no_other(tiny_encoder, tmp_path):
    converted = {path.name: path.read_bytes() for path in tiny_encoder.iterdir()}
    converted["pytorch_model.bin"] = b"a pickle"
    main = {name: content for name, content in converted.items() if name != "model.safetensors"}
    retrained = main | {"pytorch_model.bin": b"a newer pickle"}
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.models = [], {}
        for name, author, files in (
            ("converted", "SFconvertbot", main),
            ("by-a-stranger", "someone", main),
            ("outdated", "SFconvertbot", retrained),
        ):
            server.models[name] = (author, {"main": files, "refs/pr/7": converted})
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def opened(offline, *names):
            environment = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
            environment |= {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": offline}
            environment |= {"HF_HUB_DISABLE_TELEMETRY": "1"}
            command = [sys.executable, "-c", OPEN, *(f"team/{name}" for name in names)]
            return subprocess.check_output(command, env=os.environ | environment, text=True)

        count, *refusals = opened("0", *server.models).splitlines()
        server.shutdown()
    assert int(count) == len(load_file(tiny_encoder / "model.safetensors"))
    assert len(refusals) == 2 and all("python -c" in refusal for refusal in refusals)
    assert not [path for path in server.asked if path.endswith(".bin")]
    assert opened("1", "converted").strip() == count


def test_the_refusal_of_a_pickle_gives_the_command_that_converts_it(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "my model")
    weights = {name: x.clone() for name, x in load_file(folder / "model.safetensors").items()}
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match="give my-model-safetensors instead") as refusal:
        open_checkpoint(folder)
    _, *arguments = shlex.split(str(refusal.value).splitlines()[-1])
    subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True, capture_output=True)
    model = load_masked_model(open_checkpoint(tmp_path / "my-model-safetensors"))
    assert torch.equal(model.heads.bias, weights["lm_head.bias"])

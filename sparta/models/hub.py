"""Getting a model's files from the Hugging Face hub, with safetensors weights only."""

import json
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from sparta.errors import InputError
from sparta.runtime.progress import say

_WEIGHTS = "model*.safetensors"
# The hub's own account, which offers each pickled model as safetensors in a pull request.
_CONVERTER = "SFconvertbot"
_CONVERSION = (
    "import sys, transformers as t; kind, old, new = sys.argv[1:]; "
    "getattr(t, kind).from_pretrained(old).save_pretrained(new); "
    "t.AutoTokenizer.from_pretrained(old).save_pretrained(new)"
)


def weight_files(name: str, folder: Path) -> list[Path]:
    if files := sorted(folder.glob(_WEIGHTS)):
        return files
    kind = "AutoModel"
    with suppress(OSError, ValueError, LookupError, TypeError):
        kind = str(json.loads((folder / "config.json").read_bytes())["architectures"][0])
    new = re.sub(r"[^\w.-]", "-", Path(name).name) + "-safetensors"
    old = str(folder) if Path(name).expanduser().exists() else name
    raise InputError(
        f"{name} has no model.safetensors, and pickled weights can run code, so they are not "
        f"loaded. If you trust them, convert them with this command, and give {new} instead:\n"
        f'python -c "{_CONVERSION}" {shlex.join([kind, old, new])}'
    )


def download(name: str, other_files: Sequence[str]) -> Path:
    """The folder in the local cache, with the weights and the files that match these patterns."""
    wanted = [_WEIGHTS, "model.safetensors.index.json", *other_files]
    try:
        folder = _snapshot(name, wanted)
        if not any(folder.glob(_WEIGHTS)) and (revision := _conversion(name, folder, other_files)):
            say(f"{name} has only pickled weights, so the hub's conversion ({revision}) is used.")
            return _snapshot(name, wanted, revision)
        return folder
    except (OSError, ValueError) as problem:
        cause = str(problem).strip().splitlines()[0]
        raise InputError(
            f"{name} is not a folder here, and the hub did not give a model of that name: {cause}"
        ) from None


def _snapshot(name: str, wanted: list[str], revision: str | None = None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm

    class LateBar(tqdm):
        """Stays unseen when the files are in the cache."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"delay": 2})

    folder = snapshot_download(name, revision=revision, allow_patterns=wanted, tqdm_class=LateBar)
    return Path(folder)


def _conversion(name: str, snapshot: Path, other_files: Sequence[str]) -> str | None:
    """The revision in which the hub converted these very weights, if there is one."""
    from huggingface_hub import HfApi

    hub = HfApi()

    def originals(revision: str) -> dict[str, Any]:
        return {
            entry.path: getattr(entry, "blob_id", None)
            for entry in hub.list_repo_tree(name, revision=revision)
            if any(fnmatch(entry.path, pattern) for pattern in ("*.bin", *other_files))
            and "safetensors" not in entry.path
        }

    try:
        for request in hub.get_repo_discussions(name, author=_CONVERTER):
            revision = request.git_reference
            if (
                request.author == _CONVERTER
                and revision
                and originals(revision) == originals("main")
            ):
                return revision
    except Exception:  # The errors of the hub's HTTP client share no base with the built-in ones.
        # Without the hub, a conversion that was fetched earlier still serves.
        for reference in sorted(snapshot.parents[1].glob("refs/refs/pr/*")):
            if any((snapshot.parent / reference.read_text().strip()).glob(_WEIGHTS)):
                return f"refs/pr/{reference.name}"
    return None

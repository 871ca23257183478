"""What an extraction was made from, for a paper to cite."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from sparta.extraction.extractor import Extractor
from sparta.formats.article_files import ArticleFiles
from sparta.runtime.stamps import stamp, stamp_all
from sparta.runtime.versions import versions


class Origin(TypedDict):
    name: str
    sha256: str


class Provenance(TypedDict):
    inputs: list[Origin]
    """Each file, or each folder with one hash for the files that were read in it."""
    models: list[Origin]
    gazetteer: str | None
    versions: dict[str, str | None]


def provenance(
    typed: Sequence[str | Path], sources: ArticleFiles, extractor: Extractor
) -> Provenance:
    files = [source for source in sources.sources if os.access(source.path, os.R_OK)]
    inputs = [Origin(name=f.name, sha256=stamp(f.path)) for f in files if f.is_named]
    for folder in filter(Path.is_dir, map(Path, typed)):
        inside = (f.path for f in files if not f.is_named and f.path.is_relative_to(folder))
        inputs.append(Origin(name=f"{folder.resolve().name}/", sha256=stamp_all(inside)))
    return Provenance(
        inputs=inputs,
        models=[Origin(name=m.run_name, sha256=m.stamp) for m in extractor.predictor.checkpoints],
        gazetteer=extractor.gazetteer_name,
        versions=versions("sentencex", "py3langid", "rensa"),
    )

"""What `extract` returns, and stores in `extraction.json`."""

from typing import TypedDict

from sparta.extraction.provenance import Provenance


class TableLayout(TypedDict):
    formats: list[str]
    evidence: bool


class About(TableLayout):
    models: list[str]
    model_folders: list[str]
    gazetteer_file: str | None
    trained_on_sample: bool
    provenance: Provenance
    repeated_ids: int
    warnings: list[str]


class Tallies(TypedDict):
    articles: int
    tagged: int
    filtered: int
    prefiltered: int
    skipped: int
    copies: int
    undated: int
    other_languages: int
    mentions: int
    spans: int


class Skipped(TypedDict):
    id: str
    reason: str


class Outputs(About, Tallies):
    """A folder that version 0.1 finished has no `events`, nor the keys that came with them."""

    events: int
    has_filter: bool
    labels: dict[str, int]
    first_skipped: list[Skipped]
    files: list[str]


class Extracted(Outputs):
    out: str

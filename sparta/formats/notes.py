"""What is allowed in a file but worth knowing, counted, with the places where it occurs."""

from pathlib import Path

from sparta.formats.lines import unit_of
from sparta.runtime.progress import say


class Oddities:
    def __init__(self, source: Path | str) -> None:
        self.source = source
        self.places: dict[str, list[str]] = {}

    def note(self, oddity: str, *lines: int) -> None:
        is_corpus = isinstance(self.source, Path) and self.source.is_dir()
        unit = ("article" if is_corpus else unit_of(lines[0])) + "s" * (len(lines) > 1)
        self.places.setdefault(oddity, []).append(f"{unit} {' and '.join(map(str, lines))}")

    def count(self, oddity: str) -> int:
        return len(self.places.get(oddity, ()))

    def message(self, oddity: str) -> str:
        places = self.places[oddity]
        shown = "; ".join(places[:3]) + ("; ..." if len(places) > 3 else "")
        return f"{self.source}: {oddity}: {len(places):,} ({shown})."

    def say(self) -> None:
        for oddity in self.places:
            say(f"Warning: {self.message(oddity)}")

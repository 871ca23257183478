"""Articles that are tagged by marks in their text, as in `[t marched] in [l Leeds]`."""

import re
from dataclasses import replace
from datetime import date

from sparta.document import Document
from sparta.formats.splitting import split

LABELS = dict(
    zip("tpogldf", "trigger participant organizer target place etime fname".split(), strict=True)  # noqa: SIM905
)
THURSDAY = date(2024, 9, 5)
# From GeoNames (CC BY 4.0): id, name, latitude, longitude, country, province and population.
TOWNS = """
2644688 Leeds 53.79648 -1.54785 GB ENG 536280
2633352 York 53.95763 -1.08271 GB ENG 156135
2643743 London 51.50853 -0.12574 GB ENG 8961989
6058560 London 42.98339 -81.23304 CA 08 422324
2988507 Paris 48.85341 2.3488 FR 11 2138551
4717560 Paris 33.66094 -95.55551 US TX 24782
184745 Nairobi -1.28333 36.81667 KE 05 4397073
186301 Mombasa -4.05466 39.66359 KE 37 1208333
3390760 Recife -8.05389 -34.88111 BR 30 1653461
3394023 Natal -5.795 -35.20944 BR 22 896708
3936456 Lima -12.04318 -77.02824 PE LMA 7737002
1273294 Delhi 28.65195 77.23149 IN 07 11034555
"""


def write_gazetteer(path):
    with path.open("w") as file:
        for id, name, north, east, country, province, people in map(
            str.split, TOWNS.strip().splitlines()
        ):
            cells = [id, name, name, "", north, east, "P", "PPL", country, "", province]
            print(*cells, "", "", "", people, "", "", "", "", sep="\t", file=file)
    return path


def story(marked, published=THURSDAY, lang="en", headline=None, clusters=(), id="a"):
    text, spans = "", []
    for plain, label, words in re.findall(r"([^[]*)(?:\[(\w) ([^]]*)\])?", marked):
        text += plain
        if label:
            spans.append((len(text), len(text := text + words), LABELS[label]))

    def tag(at):
        inside = (f"{'BI'[at > start]}-{label}" for start, end, label in spans if start <= at < end)
        return next(inside, "O")

    sentences = [
        replace(
            sentence,
            tags=tuple(tag(start) for start, _ in sentence.offsets),
            confidences=(0.9,) * len(sentence.words),
            event=clusters[index] if clusters else None,
        )
        for index, sentence in enumerate(split(text, lang))
    ]
    headline = headline and story(headline)
    return Document(tuple(sentences), None, id, lang, text, headline=headline, published=published)

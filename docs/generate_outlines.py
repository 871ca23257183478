"""Write the outlines of the extraction page's map, from Natural Earth's 1:50m countries.

    npm pack world-atlas@2.0.2 && tar xzf world-atlas-2.0.2.tgz
    python docs/generate_outlines.py package/countries-50m.json

The result is one SVG path, in whole fiftieths of a degree east and south.
"""

import json
import sys
import textwrap
from pathlib import Path

import numpy as np

OUT = Path(__file__).parents[1] / "sparta/pages/assets/outlines.txt"
UNITS, TOLERANCE, SMALLEST_ISLAND = 50, 0.07, 0.5
"""Units to a degree, and two lengths in degrees."""


def simplified(line: np.ndarray, tolerance: float) -> np.ndarray:
    """Douglas and Peucker's method, on points that are complex numbers."""
    if len(line) < 3:
        return line
    chord, offsets = line[-1] - line[0], line - line[0]
    distances = abs((offsets / chord).imag * abs(chord)) if chord else abs(offsets)
    if distances[far := distances.argmax()] <= tolerance:
        return line[[0, -1]]
    left, right = simplified(line[: far + 1], tolerance), simplified(line[far:], tolerance)
    return np.concatenate([left[:-1], right])


def main(source: str) -> None:
    world = json.loads(Path(source).read_bytes())
    # Neighbours share their arcs, so their borders still meet after simplifying.
    arcs = []
    for deltas in world["arcs"]:
        points = (
            np.cumsum(deltas, 0) * world["transform"]["scale"] + world["transform"]["translate"]
        )
        arc = np.unwrap(points[:, 0], period=360) - 1j * points[:, 1]
        arcs.append(simplified(arc, min(TOLERANCE, abs(arc - arc[0]).max() / 8)))
    paths = []
    for country in world["objects"]["countries"]["geometries"]:
        if country["properties"]["name"] == "Antarctica":
            continue
        polygons = [country["arcs"]] if country["type"] == "Polygon" else country["arcs"]
        rings = [
            np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in polygon[0]])
            for polygon in polygons
        ]
        # Russia and Fiji cross the 180th meridian.
        rings = [np.unwrap(ring.real, period=360) + 1j * ring.imag for ring in rings]
        sizes = [abs(ring - ring[0]).max() for ring in rings]
        for ring, size in zip(rings, sizes, strict=True):
            if size >= min(SMALLEST_ISLAND, max(sizes) / 2):
                points = np.round((ring - 360 * round(ring.real.mean() / 360)) * UNITS)
                steps = [points[0], *(step for step in np.diff(points) if step)]
                first, *rest = (f"{int(step.real)} {int(step.imag)}" for step in steps)
                paths += [f"M{first}l{' '.join(rest)}z".replace(" -", "-")] if rest else []
    OUT.write_text(textwrap.fill(" ".join(paths), 2_000, break_on_hyphens=False) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])

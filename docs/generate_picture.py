"""Take the README's picture, after `make demo`.

    python docs/generate_picture.py runs/demo

The articles are the sample's fictional test documents, with made-up days of publication.
"""

import json
import random
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import sparta

DOCS = Path(__file__).resolve().parent


def main(model: str, folder: Path) -> None:
    draw = random.Random(1)
    with (folder / "news.jsonl").open("w", encoding="utf-8") as news:
        for path in sorted(DOCS.parent.glob("data/sample/*/subtask1-Document/test.json")):
            for line in path.read_text(encoding="utf-8").splitlines():
                day = date(2024, 3, 4) + timedelta(draw.triangular(0, 140, 90))
                print(json.dumps(json.loads(line) | {"date": day.isoformat()}), file=news)
    sparta.extract([folder / "news.jsonl"], model=model, out=folder / "protests")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1180, "height": 900})
        page.goto(f"{(folder / 'protests/report.html').as_uri()}#order=-Size&confidence=0.9")
        page.locator(".opener").first.click()
        page.mouse.move(0, 0)
        page.evaluate("scrollTo(0, 0)")
        last = page.locator("tbody").nth(1).bounding_box()
        assert last
        page.set_viewport_size({"width": 1180, "height": int(last["y"] + last["height"])})
        page.screenshot(path=DOCS / "images/report.png")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))

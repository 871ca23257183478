import shutil

import pytest


@pytest.fixture(scope="module")
def tab():
    """One for a module's tests, since a new tab costs as much as a test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        page.set_default_timeout(15_000)
        yield page


@pytest.fixture
def visit(tab):
    """Open a file offline. The test fails if the page has an error or asks for anything else."""
    faults, opened = [], set()
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "request": lambda r: r.url.split("#")[0] not in opened and faults.append(r.url),
    }

    def open_page(path, width=1280):
        opened.add(path.as_uri())
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        return tab

    for listener in listeners.items():
        tab.on(*listener)
    yield open_page
    for listener in listeners.items():
        tab.remove_listener(*listener)
    assert not faults


@pytest.fixture
def path(tmp_path):
    return tmp_path / "page.html"

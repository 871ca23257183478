"""Reading a page as its visitor does."""


def cells(page, rows):
    return page.locator(rows).evaluate_all("rs => rs.map(r => [...r.cells].map(c => c.innerText))")


def fits(page):
    """Whether nothing makes the page scroll sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def focused(page):
    return page.evaluate("document.activeElement.textContent")

"""What a workbook tells its coder. Each entry is a heading or a column, and its explanation."""

from sparta.events.event import FORMS

Lines = list[tuple[str, str]]
NAME = "Your name"
QUESTION = "Does this article report a protest that has happened or is under way?"

_OPENING: Lines = [
    (
        "The task",
        "The sheet Articles holds news articles, one below the other. Read each one and fill in "
        "its yellow cells. Work from the top and skip none: the order is random, so your work is "
        "of use even if you stop early. Do not confer with other coders.",
    ),
    (
        "What counts",
        "A protest that has happened or is under way, including strikes, blockades, riots and "
        "armed attacks by political groups. Planned, threatened, called-off and denied protests "
        "do not count, nor does talk of protests in general.",
    ),
    (
        "One event",
        "One protest in one place on one day. Marches in two towns are two events. A strike that "
        "lasts a week is one event, and its day is the first.",
    ),
]
_SIGHTED: Lines = [
    ("protest?", "Choose yes or no. After no, go on to the next article: its events are rejected."),
    (
        "decision",
        "Rows such as E12 are the events that the model found. Choose keep if the article reports "
        "that protest, even if some details are wrong. Choose reject if it does not. Choose merge "
        "if the row repeats another event, and type that event, such as E11, under same as.",
    ),
    (
        "Details",
        "For each event that you keep, look at the model's day, place, size and form. In the "
        "yellow cell beside each, choose right, or type the correct value, or choose not stated "
        "if the article does not say. An empty cell counts as unanswered, never as right.",
    ),
    (
        "Missed events",
        "Describe each protest that the model missed in a row marked missed, and choose add.",
    ),
]
_BLIND: Lines = [
    ("protest?", "Choose yes or no. After no, go on to the next article."),
    (
        "Events",
        "Describe each protest that the article reports in a row marked event. Choose not stated "
        "for what the article does not say. An empty cell counts as unanswered.",
    ),
]
_CLOSING: Lines = [
    ("More rows", "If the rows run out, insert one and type the article's number under article."),
    (
        "your day",
        "Type the year, month and day, as in 2024-05-31. Work out words such as 'on Monday' from "
        "the day of publication. If the article gives no exact day, choose not stated.",
    ),
    (
        "your place",
        "The town, or else the province or country. Add the province after a comma if several "
        "towns have that name.",
    ),
    (
        "your size",
        "The size of the crowd, as 200 or as 200 to 300. For words, type 10 for a dozen, 20 for "
        "dozens, 100 for hundreds, 200 for several hundred and 1000 for thousands.",
    ),
    ("your form", f"One of: {', '.join(FORMS)}."),
    ("note", "Anything that you want to pass on. Notes are kept with the results."),
    (
        "Sorting and saving",
        "You may sort and filter. Sort by the column row to get the first order, and its row "
        "heights, back. Leave the white and grey cells as they are, and save the file as .xlsx.",
    ),
]


def instructions(is_blind: bool) -> Lines:
    return [*_OPENING, *(_BLIND if is_blind else _SIGHTED), *_CLOSING]

"""One event, with a coder's value in the place of the model's."""

from datetime import date
from typing import Any

from msgspec.structs import replace

from sparta.coding.details import NOT_STATED, SizeRange, Value, located
from sparta.events.event import Event

_PLACE_FIELDS = {name: name for name in ("admin1", "country", "geonameid", "latitude", "longitude")}
_PLACE_FIELDS |= {"place": "name", "place_precision": "precision"}


def edited(
    event: Event, detail: str, value: Value, published: date | None, gazetteer: str | None
) -> Event:
    """The columns that hang on the detail go with it: no old coordinates under a new name."""
    fields: dict[str, Any]
    if detail == "day":
        day, precision = (published, "published") if value == NOT_STATED else (value, "day")
        fields = {"date": day, "end_date": None, "date_precision": day and precision}
        fields["date_text"] = None
    elif detail == "size":
        low, high = value if isinstance(value, SizeRange) else (None, None)
        fields = {"size": low, "size_high": high, "size_text": None}
    elif detail == "place":
        typed = None if value == NOT_STATED else str(value)
        found = located(typed, event.country, gazetteer) if typed else None
        fields = {name: found and getattr(found, own) for name, own in _PLACE_FIELDS.items()}
        fields["place_text"] = typed
    else:
        fields = {"form": None if value == NOT_STATED else value}
    return replace(event, **fields)

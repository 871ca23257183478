"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sparta.formats.lines import Report, at, numbered_lines, refuse
from sparta.runtime.storage import atomic_path

Object = dict[str, Any]
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


class JsonLine(NamedTuple):
    number: int
    fields: Object
    """Empty if the line could not be parsed."""
    fault: str | None


def json_lines(lines: Iterable[tuple[int, str]]) -> Iterator[JsonLine]:
    """Every line that is not blank. A faulty one costs the others nothing."""
    return (parse_line(number, line) for number, line in lines if not line.isspace())


def parse_line(number: int, line: str) -> JsonLine:
    value, fault = None, "not a JSON object"
    try:
        value = json.loads(line.lstrip("\ufeff"), strict=False)
    except json.JSONDecodeError as problem:
        fault = f"not valid JSON ({problem.msg.removesuffix(' at')}, column {problem.pos + 1})"
    except RecursionError:
        fault = "nested too deeply"
    except ValueError:
        fault = "a number has too many digits"
    fields = value if isinstance(value, dict) else {}
    if not line.isascii() and _UNDECODED_BYTE.search(line):
        return JsonLine(number, fields, "not in the file's encoding. Try --encoding cp1252.")
    advice = "Write one whole object on each line, with no list around them."
    return JsonLine(number, fields, None if fields is value else f"{fault}. {advice}")


def read_objects(
    path: Path, encoding: str = "utf-8", report: Report = refuse
) -> Iterator[tuple[int, Object]]:
    """Each object with its line's number. The file may be gzipped."""
    for number, fields, fault in json_lines(numbered_lines(path, encoding)):
        if fault:
            report(at(path, number, fault))
        else:
            yield number, fields


def whole_text(text: str) -> str:
    """Half an emoji, as JSON that was cut short holds, becomes U+FFFD. Offsets stay as they are."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def json_line(fields: Object) -> bytes:
    # Half a surrogate pair cannot be UTF-8, and its backslash form is a JSON escape.
    return (json.dumps(fields, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def write_objects(path: Path, objects: Iterable[Object]) -> None:
    with atomic_path(path) as draft, draft.open("wb") as file:
        file.writelines(map(json_line, objects))

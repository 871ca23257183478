"""JSON Lines: one object a line."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from sparta.formats.lines import (
    LONGEST_LINE,
    ItemNumber,
    Report,
    at,
    bounded_lines,
    numbered_lines,
    refuse,
)
from sparta.runtime.storage import atomic_path

Object = dict[str, Any]
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LIST = re.compile(r'\s*\[\s*(?=\{|\]|\[\s*")')
_SPREAD_OBJECT = re.compile(r"\s*(?=\{[ \t]*[\r\n])")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_CHUNK = 1 << 20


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
    value = _as_object(value)
    fields = value if isinstance(value, dict) else {}
    if not line.isascii() and _UNDECODED_BYTE.search(line):
        return JsonLine(number, fields, "not in the file's encoding. Try --encoding cp1252.")
    advice = "Write one whole object on each line, with no list around them."
    return JsonLine(number, fields, None if fields is value else f"{fault}. {advice}")


def _as_object(value: Any) -> Any:
    """spaCy's training examples are pairs of a text and its annotations."""
    is_pair = isinstance(value, list) and list(map(type, value)) == [str, dict]
    return {"text": value[0], **value[1]} if is_pair else value


def json_rows(file: TextIO, name: object) -> Iterator[JsonLine]:
    """The objects of a file: one a line, or the items of one list, or spread over lines."""
    opening = file.read(_CHUNK)
    if not opening.strip():
        refuse(f"{name} is empty.")
    if start := _LIST.match(opening) or _SPREAD_OBJECT.match(opening):
        return _items(file, name, opening[start.end() :], is_list=start.re is _LIST)
    file.seek(0)
    return json_lines(enumerate(bounded_lines(file, name), 1))


def _items(file: TextIO, name: object, text: str, is_list: bool) -> Iterator[JsonLine]:
    """One at a time, so that a list may be larger than the memory."""
    decode, position, number = json.JSONDecoder(strict=False).raw_decode, 0, 1
    while True:
        position = _BETWEEN_ITEMS.match(text, position).end()  # type: ignore[union-attr]
        if is_list and text.startswith("]", position):
            is_list, position = False, position + 1
            continue
        try:
            value, end = decode(text, position)
        except json.JSONDecodeError as problem:
            rest = text[position:]
            if len(rest) <= LONGEST_LINE and (more := file.read(max(_CHUNK, len(rest)))):
                text, position = rest + more, 0
                continue
            if not rest and not is_list:
                return
            cause = f"{problem.msg.removesuffix(' at')}, or over {LONGEST_LINE:,} characters"
            refuse(f"{name}, item {number}: not valid JSON ({cause}). Is the file cut short?")
        except (RecursionError, ValueError):
            refuse(f"{name}, item {number}: it is nested too deeply, or has too long a number.")
        if not text.isascii() and _UNDECODED_BYTE.search(text, position, end):
            raise UnicodeError
        is_object = isinstance(value := _as_object(value), dict)
        fault = None if is_object else "not a JSON object."
        yield JsonLine(ItemNumber(number), value if is_object else {}, fault)
        position, number = end, number + 1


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


def whole_number(value: Any) -> Any:
    """pandas writes 11 as 11.0 in a column that has a gap."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def json_line(fields: Object) -> bytes:
    # Half a surrogate pair cannot be UTF-8, and its backslash form is a JSON escape.
    return (json.dumps(fields, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def write_objects(path: Path, objects: Iterable[Object]) -> None:
    with atomic_path(path) as draft, draft.open("wb") as file:
        file.writelines(map(json_line, objects))

"""The result of `check` as text for a terminal."""

import shlex
from itertools import product
from pathlib import Path

from sparta.runtime.text_tables import text_table
from sparta.shared_task.check_results import Checked, CheckedFile, LanguageCounts
from sparta.subtasks import BY_NUMBER, EVENTS, SPANS


def describe(result: Checked) -> str:
    parts = [_files(result["files"])] if result["files"] else []
    for table_of in product(BY_NUMBER, ("train", "dev", "test")):
        if groups := [g for g in result["languages"] if (g["subtask"], g["split"]) == table_of]:
            parts.append(_labels(*table_of, groups))
    for found in result["submissions"]:
        counts = ", ".join(f"{label}: {n:,}" for label, n in found["labels"].items())
        parts.append(
            f"{found['path']}: {found['documents']:,} predictions ({counts or 'no spans'})"
            + f", held to {found['test']}" * bool(found["test"] and not result["against"])
        )
    notes = [f"Warning: {warning}" for warning in result["warnings"]]
    notes += [f"Fault: {fault}" for fault in result["faults"]]
    if not result["ok"]:
        listed, total = len(result["faults"]), result["fault_count"]
        notes.append(
            f"Faults: {total:,}" + (f", {listed} of them listed." if listed < total else ".")
        )
    elif result["against"]:
        notes.append(f"No faults: the predictions match {result['against']}.")
    else:
        notes.append("No faults.")
    return "\n\n".join([*parts, "\n".join(notes)])


def _files(files: list[CheckedFile]) -> str:
    rows = [["file", "subtask", "language", "labelled", "documents", "sentences", "words"]]
    for file in files:
        row = [file["path"], str(file["subtask"]), file["lang"] or "-"]
        row.append("yes" if file["labelled"] else "no")
        sizes = (file["documents"], file["sentences"], file["words"])
        rows.append(row + ["-" if size is None else f"{size:,}" for size in sizes])
    return text_table(rows)


def _labels(subtask: int, split: str, groups: list[LanguageCounts]) -> str:
    counted = {SPANS: "spans", EVENTS: "events"}.get(BY_NUMBER[subtask], "classes")
    rows = [[f"subtask {subtask} {split} {counted}"]]
    rows[0] += [group["lang"] for group in groups]
    for label in sorted({label for group in groups for label in group["labels"]}):
        rows.append([label, *(f"{group['labels'].get(label, 0):,}" for group in groups)])
    return text_table(rows)


def next_command(result: Checked, encoding: str = "utf-8") -> str | None:
    if not result["ok"]:
        return None
    labelled = [file for file in result["files"] if file["labelled"]]
    if result["submissions"]:
        path, test = result["submissions"][0]["path"], result["submissions"][0]["test"]
        arguments = ["score", "GOLD", path] if test else ["check", path, "--against", "TEST"]
    elif labelled:
        subtask = min((file["subtask"] for file in labelled), key=list(BY_NUMBER).index)
        paths = [file["path"] for file in labelled if file["subtask"] == subtask]
        training = [path for path in paths if "train" in Path(path).name.lower()] or paths[:1]
        arguments = ["finetune", *(part for path in training for part in ("--train", path))]
        dev = [path for path in paths if "dev" in Path(path).name.lower() and path not in training]
        arguments += ["--dev", dev[0]] if dev else []
    else:
        arguments = ["predict", "--test", result["files"][0]["path"]] if result["files"] else []
    if encoding != "utf-8":
        arguments += ["--encoding", encoding]
    return shlex.join(["sparta", *arguments])

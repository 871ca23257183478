"""`doctor`."""

from typing import TYPE_CHECKING

from typer import Exit

from sparta.cli import options
from sparta.cli.output import JsonOption, show

if TYPE_CHECKING:
    from sparta.models.doctor import Diagnosis


def doctor(precision: options.Precision = "auto", as_json: JsonOption = False) -> None:
    """Print what this machine will compute with and why, to paste into a bug report.

    Example: sparta doctor
    """
    from sparta.models.doctor import doctor

    result = doctor(precision)
    show(result, _describe(result), as_json, None if result["problem"] else "sparta check")
    if result["problem"]:
        raise Exit(1)


def _describe(result: "Diagnosis") -> str:
    versions = [f"{name} {number}" for name, number in result["versions"].items() if number]
    variables = [f"{name}={value}" for name, value in result["environment"].items()]
    rows = {
        "Versions": ", ".join(versions),
        "System": result["system"],
        "CPU": f"{result['cpu']}, {result['threads']} threads",
        "Variables": " ".join(variables) or "none set",
    }
    if result["problem"]:
        rows["Problem"] = result["problem"]
    else:
        rows["Device"] = f"{result['device']} ({result['device_reason']})"
        rows["Precision"] = f"{result['precision']} ({result['precision_reason']})"
        rows["One pass"] = f"{result['piece_budget']:,} pieces"
        rows["Kernels"] = f"\n{'':11}".join(
            f"{'on ' if verdict['used'] else 'off'}  {name} ({verdict['why']})"
            for name, verdict in result["kernels"].items()
        )
    return "\n".join(f"{title:<11}{text}" for title, text in rows.items())

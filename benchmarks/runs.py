"""`sparta runs` over 5 and 500 runs, against the start-up of `sparta --help`.

    python benchmarks/runs.py RUN

RUN is any finished fine-tuning run, whose record and dev predictions are copied.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from commands import measure, sparta


def fill(folder: Path, run: Path, count: int, is_stamped: bool) -> None:
    """Every tenth run was killed. One without a stamp of its dev set is as version 0.1 left it."""
    for number in range(count):
        (own := folder / f"finetune-{number}" / "model").mkdir(parents=True)
        record = json.loads((run / "run.json").read_bytes())
        record["settings"]["seed"] = number
        record["result"] |= {"dev_f1": number % 97, "dev_stamp": "one" if is_stamped else None}
        if number % 10 == 9:
            record |= {"status": "running", "result": {}}
            own.with_name(".lock-0").touch()
        own.with_name("run.json").write_text(json.dumps(record, indent=2))
        shutil.copy(run / "dev-predictions.jsonl", own.parent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    run = parser.parse_args().run.resolve()
    start_up = min(measure("-m", "sparta", "--help").seconds for _ in range(3))
    print(f"sparta --help: {start_up:.2f} s")
    print("runs  records    command    seconds  x --help   MB")
    home = Path.cwd()
    for count, is_stamped in ((5, True), (500, True), (500, False)):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            fill(Path("runs"), run, count, is_stamped)
            for name, arguments in (("list", []), ("differences", ["runs"]))[: 1 + is_stamped]:
                best = min((sparta("runs", *arguments) for _ in range(3)), key=lambda m: m.seconds)
                assert len(best.result["runs"]) == count
                print(
                    f"{count:4}  {'0.2' if is_stamped else '0.1':9}  {name:11}{best.seconds:7.2f}"
                    f"{best.seconds / start_up:10.1f}{best.gigabytes * 1000:5.0f}"
                )
            os.chdir(home)


if __name__ == "__main__":
    main()

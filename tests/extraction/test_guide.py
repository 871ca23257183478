import re
import shlex
import subprocess
from pathlib import Path
from shutil import copytree

ROOT = Path(__file__).parents[2]


def blocks(language):
    guide = (ROOT / "docs" / "extracting.md").read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", guide, re.DOTALL)


def test_the_guides_commands_and_code_run(cli, joint_run):
    copytree(joint_run, "runs/demo")
    copytree(ROOT / "data" / "sample" / "articles", "data/sample/articles")
    for line in "".join(blocks("sh")).splitlines():
        if line.startswith("sparta "):
            done = cli(*shlex.split(line)[1:])
            assert done.code == 0, done.err
        else:
            subprocess.run(line, shell=True, check=True)
    names = {}
    exec("".join(blocks("python")), names)
    assert (names["counts"]["articles"], names["counts"]["skipped"]) == (4, 0)
    written = ["protests/mentions.csv", "workbook/mentions.xlsx", "runs/demo/report.html"]
    assert all(Path(path).is_file() for path in written)

"""The layers of docs/architecture.md. Imports inside functions count too."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import sparta

PACKAGE = Path(sparta.__file__).parent
LAYERS = """
    errors languages highlighting document runtime formats evaluation subtasks shared_task inputs
    models inference training translation corpus events pages extraction coding experiments cli
    launch __main__
""".split()  # noqa: SIM905
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imports_of(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), "a relative import"
            for alias in node.names:
                name = f"{node.module}.{alias.name}" if hasattr(node, "module") else alias.name
                if name == "sparta" or name.removeprefix("sparta.") in sparta.__all__:
                    yield "experiments"  # The public functions reach that far.
                elif name.startswith("sparta.") and name != "sparta.__version__":
                    name = name.removeprefix("sparta.")
                    yield name if name in TREES else name.rpartition(".")[0]


def test_a_layer_imports_only_those_before_it():
    def layer(module):
        return LAYERS.index(module.partition(".")[0])

    pairs = [(module, other) for module, tree in TREES.items() for other in imports_of(tree)]
    assert len(pairs) > 500
    assert [pair for pair in pairs if layer(pair[0]) < layer(pair[1])] == []


def test_no_files_import_each_other():
    graph = {module: set(imports_of(tree)) for module, tree in TREES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_no_two_classes_share_a_name():
    nodes = (node for tree in TREES.values() for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_subtasks_know_their_numbers():
    branch = re.compile(r"subtask\b[\]\")]* (==|!=|in|not in) [({\[]?\d|\d (not )?in \S*subtasks")
    lines = (
        line for path in PACKAGE.rglob("*.py") for line in path.read_text("utf-8").splitlines()
    )
    # The one exception reads what version 1 of run.json stored.
    assert [line for line in lines if branch.search(line) and "stored[" not in line] == []


def test_the_manual_lists_the_layers_in_order():
    page = (PACKAGE.parent / "docs/architecture.md").read_text("utf-8")
    cells = "".join(re.findall(r"^\| (`.*?`) \|", page.partition("## From")[0], re.MULTILINE))
    assert re.findall(r"`(\w+)(?:\.py|/)`", cells) == LAYERS[:-1]

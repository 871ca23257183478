import os
import subprocess
import sys

import sparta
from tests.corpus_for_tests import document


def test_a_result_is_printed_where_stdout_has_no_code_for_its_letters(tmp_path):
    sparta.write_case(tmp_path / "train.txt", [document("marched/шествие")])
    command = [sys.executable, "-m", "sparta", "check", tmp_path / "train.txt"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "шествие".encode("ascii", "backslashreplace") in printed

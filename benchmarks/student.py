"""A student's `predict --fast` beside its teacher in transformers' pipeline, as whole commands.

python benchmarks/student.py TEACHER STUDENT LABELLED.txt [COPIES]
"""

import sys
import tempfile
from pathlib import Path

from commands import measure, sparta
from speed import PEERS, show

from sparta import read, write_case


def main():
    teacher, student, labelled, copies = [*sys.argv[1:], "4"][:4]
    documents = read(labelled) * int(copies)
    words = sum(len(document.words) for document in documents)
    with tempfile.TemporaryDirectory() as folder:
        write_case(test := Path(folder, "words.txt"), documents)
        job = ["--test", test, "--out"]
        model = Path(teacher, "model")
        peer = measure(PEERS, "predict", "--tuned", "--model", model, *job, Path(folder, "a.json"))
        show("the teacher in the pipeline", peer, words, "words", peer)
        ours = sparta("predict", "--fast", "--model", student, *job, folder)
        show("the student with --fast", ours, words, "words", peer)


if __name__ == "__main__":
    main()

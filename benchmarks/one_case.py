"""A tagger's span F1 on files as they were written, in capitals and in lower case.

python benchmarks/one_case.py RUN FILE...
"""

import sys
from dataclasses import replace

from sparta import Predictor, read, score


def changed(document, change):
    sentences = (replace(s, words=tuple(map(change, s.words))) for s in document.sentences)
    return replace(document, sentences=tuple(sentences))


def main():
    predictor = Predictor(sys.argv[1])
    for path in sys.argv[2:]:
        for name, change in (("as written", str), ("capitals", str.upper), ("lower", str.lower)):
            gold = [changed(document, change) for document in read(path)]
            print(f"{path}, {name}: {score(gold, predictor.predict(gold))['f1']:.1f}", flush=True)


if __name__ == "__main__":
    main()

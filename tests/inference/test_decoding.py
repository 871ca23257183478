from dataclasses import replace

import numpy as np
import pytest

from sparta.document import Document
from sparta.inference.decoding import Decoder, Probabilities
from sparta.models.description import Description
from tests.corpus_for_tests import document

PATH = Description(("O", "B-a", "I-a"))
SPANS = replace(PATH, split_odds={"a": 0.1})


@pytest.mark.parametrize("tagger", [PATH, SPANS])
def test_only_documents_from_the_threshold_up_get_spans(tagger):
    joint = replace(tagger, documents=True, gated=True, document_threshold=0.95)
    documents = [document("Delhi"), Document(()), document("Lima")]
    probabilities = [
        Probabilities(np.eye(3)[[1]], None, np.array(0.9)),
        Probabilities(None, None, np.array(0.0)),
        Probabilities(np.eye(3)[[1]], None, np.array(0.96)),
    ]
    decoded = list(Decoder([joint])(documents, probabilities))
    assert [(d.label, [s.text for s in d.spans]) for d in decoded] == [
        (0, []),
        (0, []),
        (1, ["Lima"]),
    ]


@pytest.mark.parametrize(
    ("models", "texts"),
    [([PATH], ["on", "Friday"]), ([SPANS], ["on Friday"]), ([PATH, SPANS], ["on Friday"])],
)
def test_an_ensemble_keeps_likely_spans_if_any_of_its_models_does(models, texts):
    probabilities = Probabilities(np.array([[0, 1, 0], [0, 0.6, 0.4]]), None, None)
    (decoded,) = Decoder(models)([document("on Friday")], [probabilities])
    assert [span.text for span in decoded.spans] == texts


def test_an_ensemble_takes_the_mean_of_its_sentence_thresholds():
    models = [Description((), sentences=True, sentence_threshold=t) for t in (0.5, 0.7)]
    probabilities = Probabilities(None, np.array([0.59, 0.61]), None)
    (decoded,) = Decoder(models)([document("Rain | Strike")], [probabilities])
    assert [sentence.label for sentence in decoded.sentences] == [0, 1]

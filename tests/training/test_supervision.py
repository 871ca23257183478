import gzip
from dataclasses import replace

import pytest

from sparta import InputError, read, write_case
from sparta.formats.origins import write_origins
from sparta.formats.overlap import fingerprint
from sparta.subtasks import EVENTS, SUBTASKS
from sparta.training.files import RunFiles
from sparta.training.recipes import resolve
from sparta.training.settings import FinetuneSettings
from sparta.training.supervision import gather_supervision
from tests.corpus_for_tests import document, write_rows


def report(number, lang="en"):
    return document(
        f"Workers/participant of {lang} factory {number} marched/trigger at noon . | "
        f"The {lang} mayor of town {number} declined to comment ."
    )


@pytest.fixture
def english(tmp_path):
    write_case(tmp_path / "en-train.txt", map(report, range(40)))
    return tmp_path / "en-train.txt"


@pytest.fixture
def negatives(tmp_path):
    rows = [{"id": n, "text": f"Share index {n} rose again.", "label": 0} for n in range(100)]
    return write_rows(tmp_path / "en-articles.json", rows)


def gather(train, dev=(), test=(), recipe="paper", **options):
    sources = RunFiles(list(train), list(dev), list(test), is_sample=False)
    return gather_supervision(sources, resolve(FinetuneSettings, recipe, options))


def prints(documents):
    return set(map(fingerprint, documents))


def test_dev_is_a_seeded_tenth_of_the_english(english, tmp_path):
    write_case(spanish := tmp_path / "es-train.txt", [report(n, "es") for n in range(20)])
    first, again, other = (gather([english, spanish], split_seed=seed) for seed in (1, 1, 2))
    assert [d.lang for d in first.dev] == ["en"] * 4
    assert len(first.train) == 56
    assert first.dev == again.dev == gather([english, spanish], seed=2).dev != other.dev
    assert [d.lang for d in gather([spanish]).dev] == ["es"] * 2


def test_copies_reorderings_and_translations_of_dev_never_train(english, tmp_path):
    reports = read(english)
    backwards = [replace(d, sentences=d.sentences[::-1]) for d in reports]
    write_case(copies := tmp_path / "en-copies.txt", reports + backwards)
    write_case(pseudo := tmp_path / "es-pseudo.txt", [report(n, "es") for n in range(40)])
    pairs = zip(read(pseudo), reports, strict=True)
    write_origins(pseudo, [replace(d, origin=fingerprint(source)) for d, source in pairs])
    found = gather([english, copies, pseudo])
    assert {d.lang for d in found.dev} == {"en"}
    assert prints(found.dev).isdisjoint(prints(found.train) | {d.origin for d in found.train})
    assert sum(d.lang == "es" for d in found.train) == 36


def test_a_dev_file_equal_to_the_training_file_is_refused(english):
    with pytest.raises(InputError, match="all of them are in the dev set"):
        gather([english], [english])


def test_coarse_labels_are_derived_from_spans(english):
    first = gather([english]).train[0]
    assert (first.label, [sentence.label for sentence in first.sentences]) == (1, [1, 0])


def test_negatives_follow_the_ratio_and_get_only_the_document_loss(english, negatives):
    found = gather([english, negatives], recipe="multitask", negatives=0.5)
    assert found.used == {"span-labelled documents": 36, "negative documents": 18}
    assert found.left_out == {"documents beyond the chosen ratio of negatives": 82}
    sentence = found.train[-1].sentences[0]
    assert (found.train[-1].label, sentence.label, sentence.tags) == (0, None, None)
    sentence = gather([english, negatives], negatives_train="words").train[-1].sentences[0]
    assert (sentence.label, set(sentence.tags)) == (0, {"O"})


def test_span_labels_thin_out_as_the_experiment_sets_need(english, negatives):
    def parts(**options):
        train = gather([english, negatives], recipe="multitask", **options).train
        positive = [d for d in train if d.label]
        return [prints(d for d in positive if d.is_tagged == tagged) for tagged in (True, False)]

    half, dropped = parts(span_share=0.5)
    few, demoted = parts(span_count=5, rest="coarse")
    assert (len(half), len(dropped), len(few), len(demoted)) == (18, 0, 5, 31)
    assert few < half
    fixed = [parts(span_share=share, rest="coarse", coarse_share=0.5)[1] for share in (0.1, 0.5)]
    assert fixed[0] == fixed[1] and len(fixed[0]) == 18 and fixed[0].isdisjoint(half)


def test_auxiliary_text_yields_to_dev_test_and_span_labels(english, tmp_path):
    write_case(dev := tmp_path / "dev.txt", [report(100)])
    write_case(test := tmp_path / "test.txt", [report(200)])
    texts = [f"Workers of en factory {n} marched at noon." for n in (100, 200, 3)] + ["Rain fell."]
    rows = [{"id": i, "sentence": text, "label": 0} for i, text in enumerate(texts)]
    found = gather([english, write_rows(tmp_path / "rows.json", rows)], [dev], [test])
    assert found.left_out == {
        "sentences that share text with dev or test files": 2,
        "sentences whose label the span labels contradict": 1,
    }
    assert found.train[-1].text == "Rain fell."


def test_one_class_is_refused_for_a_classifier_but_not_for_an_auxiliary_loss(english, negatives):
    with pytest.raises(InputError, match="only one class"):
        gather([negatives])
    with pytest.raises(InputError, match="only one class"):
        gather([english], recipe="joint")
    assert gather([english], recipe="multitask").description.subtasks == {*SUBTASKS} - {EVENTS}


@pytest.mark.parametrize("sentences", [False, True])
@pytest.mark.parametrize("documents", [False, True])
def test_the_losses_switch(english, negatives, sentences, documents):
    switches = {"sentence_loss": sentences, "document_loss": documents}
    found = gather([english, negatives], recipe="multitask", **switches)
    assert (found.description.sentences, found.description.documents) == (sentences, documents)
    assert ("negative documents" in found.used) == documents


def test_rare_positives_reach_both_train_and_dev(tmp_path):
    rows = [{"id": n, "text": f"Article {n}.", "label": int(n < 3)} for n in range(30)]
    found = gather([write_rows(tmp_path / "rows.json", rows)])
    assert sorted(d.label for d in found.dev) == [0, 0, 0, 1]


@pytest.mark.parametrize("name", ["articles.jsonl", "articles.jsonl.gz"])
def test_a_shard_trains_as_its_folder_does(tmp_path, name):
    english = [
        {"id": n, "text": f"Report {n} is here.", "label": n % 2, "lang": "en"}
        | {"source": "mine", "split": "test" if n < 4 else "train"}
        for n in range(12)
    ]
    origins = map(fingerprint, read(write_rows(tmp_path / "english.json", english)))
    spanish = [
        row | {"text": f"Informe {row['id']}.", "lang": "es-MX", "origin": origin, "split": None}
        for row, origin in zip(english, origins, strict=True)
    ]
    (tmp_path / "corpus").mkdir()
    content = write_rows(tmp_path / "rows", english + spanish).read_bytes()
    (shard := tmp_path / "corpus" / name).write_bytes(
        gzip.compress(content) if name.endswith(".gz") else content
    )
    found = gather([shard])
    assert found == gather([shard.parent])
    assert [d.id for d in found.dev] == [0, 1, 2, 3] and min(d.id for d in found.train) == 4
    assert {d.lang for d in found.train} == {"en", "es"}

"""How often the 95% intervals of `sparta validate` hold the true value, by simulation.

python benchmarks/coverage.py [SAMPLES]

Each case invents extractions whose truth is known. Samples are drawn from them as `review`
draws them, coded without error, and measured as `validate` measures them.
"""

import sys
from collections import Counter
from random import Random
from typing import NamedTuple

from sparta.coding.answers import Coding, Judgement
from sparta.coding.details import CONFIRMED, NOT_STATED
from sparta.coding.drawing import Candidate, draw_at_random
from sparta.coding.measures import MEASURES, figure
from sparta.coding.sample import Claim, SampledArticle
from sparta.events.event import Event
from sparta.runtime.text_tables import text_table

NAMES = ("article precision", "article recall", "event precision", "event recall", "day accuracy")
SAMPLES_OF_ONE = 20


class Case(NamedTuple):
    articles: int
    sample: int
    protests: float
    errors: float
    unfinished: float = 0
    """The share of articles in which the coder says yes and leaves the events unanswered."""


CASES = {
    "usual": Case(10_000, 200, protests=0.1, errors=0.25),
    "few errors": Case(10_000, 200, protests=0.1, errors=0.05),
    "small sample": Case(10_000, 50, protests=0.3, errors=0.25),
    "half of all": Case(400, 200, protests=0.3, errors=0.25),
    "unfinished": Case(10_000, 200, protests=0.1, errors=0.25, unfinished=0.4),
}


def invented(case, random):
    """Each article's candidate, claims and true coding. Its events tend to be wrong together."""
    for position in range(case.articles):
        is_protest = random.random() < case.protests
        chance = 1 - case.errors if is_protest else case.errors * case.protests
        n_found = random.choice((1, 1, 1, 2, 2, 5)) * (random.random() < chance)
        claims = [
            Claim(f"E{n}", Event(str(n)), random.choice((1, 1, 3)), ()) for n in range(n_found)
        ]
        errors, verdicts = random.choice((0, 2 * case.errors)), {}
        for n, claim in enumerate(claims):
            is_real = is_protest and (n == 0 or random.random() > errors)
            day = {"day": CONFIRMED if random.random() > errors else NOT_STATED}
            verdicts[claim.key] = Judgement("keep", day) if is_real else Judgement("reject", {})
        n_missed = is_protest * ((not claims) + (random.random() < errors))
        score = random.betavariate(2, 3) if is_protest else random.betavariate(1, 6)
        coding = Coding(is_protest, verdicts, [{}] * n_missed)
        yield Candidate(position, bool(claims), score), claims, coding


def truth(population):
    """Counted here, apart from the code that is being tried."""
    n = Counter()
    for _, claims, coding in population:
        n["found"] += bool(claims)
        n["protests"] += coding.is_protest
        n["both"] += bool(claims) and coding.is_protest
        n["missed"] += len(coding.added)
        for claim in claims:
            verdict = coding.verdicts[claim.key]
            n["rows"] += 1 / claim.reports
            n["kept"] += verdict.decision == "keep"
            n["real rows"] += (verdict.decision == "keep") / claim.reports
            n["right days"] += (verdict.details.get("day") == CONFIRMED) / claim.reports
    shares = (
        n["both"] / n["found"],
        n["both"] / n["protests"],
        n["real rows"] / n["rows"],
        n["kept"] / (n["kept"] + n["missed"]),
        n["right days"] / n["real rows"],
    )
    return dict(zip(NAMES, shares, strict=True))


def coverage(case, samples):
    random, held = Random(0), Counter()
    for seed in range(samples):
        if seed % SAMPLES_OF_ONE == 0:
            population = list(invented(case, random))
            true = truth(population)
        draw = draw_at_random((candidate for candidate, *_ in population), case.sample, seed)
        articles, codings = {}, {}
        for at, stratum in draw.chosen.items():
            _, claims, coding = population[at]
            articles[at] = SampledArticle(at, at, at, stratum, "", None, None, None, [], claims)
            is_left = coding.is_protest and claims and random.random() < case.unfinished
            codings[at] = {"coder": Coding(True) if is_left else coding}
        for name in NAMES:
            found = figure(MEASURES[name], draw.strata, articles, codings)
            held[name] += found["value"] is not None and found["low"] <= true[name] <= found["high"]
    return {name: held[name] / samples for name in NAMES}


if __name__ == "__main__":
    samples = int(sys.argv[1]) if sys.argv[1:] else 200
    rows = [
        [name, *(f"{100 * share:.1f}" for share in coverage(case, samples).values())]
        for name, case in CASES.items()
    ]
    print(text_table([["case", *NAMES], *rows], markdown=True))

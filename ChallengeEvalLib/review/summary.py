"""The verdicts as tables: all of them, acceptance rates, and agreement between reviewers."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from ..report.spreadsheets import Rows, write_csv
from .verdicts import RATINGS, Verdict

_ON_THE_PREDICTION = ("accept", "minor-edit", "major-edit", "reject")


def write_summary(verdicts: Sequence[Verdict], current: Collection[tuple[str, str, str]], out: Path) -> None:
    """`current` holds team, case and hash of the predictions as they are now. Only those count in rates."""

    def is_current(verdict: Verdict) -> bool:
        return (verdict.team, verdict.case, verdict.prediction_sha256) in current

    verdicts = sorted((v for v in verdicts if v.rating or v.comment), key=lambda verdict: verdict.key)
    rows = [
        (v.reviewer, v.team, v.case, v.region, v.rating, v.comment, v.blinded, v.time, is_current(v))
        for v in verdicts
    ]
    heading = "reviewer", "team", "case", "region", "verdict", "comment", "blinded", "time", "current"
    write_csv(out / "verdicts.csv", [heading, *rows])
    names = {verdict.key[0]: verdict.reviewer for verdict in verdicts}
    ratings: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for verdict in verdicts:
        if verdict.rating and not verdict.region and is_current(verdict):
            ratings[names[verdict.key[0]]][verdict.team, verdict.case] = verdict.rating
    write_csv(out / "acceptance.csv", _acceptance(ratings))
    write_csv(out / "agreement.csv", _agreement(ratings))


def cohens_kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """None where chance alone would give full agreement."""
    first, second = (Counter(side) for side in zip(*pairs, strict=True))
    by_chance = sum(first[rating] * second[rating] for rating in first) / len(pairs) ** 2
    observed = sum(ours == theirs for ours, theirs in pairs) / len(pairs)
    return (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None


def _acceptance(ratings: dict[str, dict[tuple[str, str], str]]) -> Rows:
    yield "team", "reviewer", "cases", *RATINGS, "accepted_share", "at_most_minor_edit_share"
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for reviewer, rated in ratings.items():
        for (team, _), rating in rated.items():
            counts[team, reviewer][rating] += 1
    for (team, reviewer), count in sorted(counts.items()):
        judged = sum(count[rating] for rating in _ON_THE_PREDICTION)
        shares = [
            part / judged if judged else None
            for part in (count["accept"], count["accept"] + count["minor-edit"])
        ]
        yield team, reviewer, count.total(), *(count[rating] for rating in RATINGS), *shares


def _agreement(ratings: dict[str, dict[tuple[str, str], str]]) -> Rows:
    yield "reviewer", "other_reviewer", "cases", "agreeing_share", "kappa"
    for (first, ours), (second, theirs) in itertools.combinations(ratings.items(), 2):
        if pairs := [(ours[item], theirs[item]) for item in ours.keys() & theirs.keys()]:
            yield first, second, len(pairs), sum(a == b for a, b in pairs) / len(pairs), cohens_kappa(pairs)

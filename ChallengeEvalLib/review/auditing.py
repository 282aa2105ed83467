"""What an organiser goes through: the outliers, and what has been decided about each case."""

from dataclasses import replace

from ..audit import Outlier, find_outliers, most_suspicious_first
from ..evaluation.settling import settled
from ..report.digest import Digest
from ..results import Decision

_PAST_TENSE = {"exclude": "Excluded", "keep": "Kept"}


def outliers_to_audit(digest: Digest) -> list[Outlier]:
    """The report's outliers, and those of excluded cases, which keep their place so that one can go back."""
    excluded = {pair.case for pair in digest.results.set_aside}
    if not excluded:
        return digest.outliers
    undecided = find_outliers(settled(replace(digest.results, decisions=())))
    return most_suspicious_first([*digest.outliers, *(one for one in undecided if one.case in excluded)])


def decision_in_words(decision: Decision | None) -> str:
    """As in "Excluded: motion"."""
    return f"{_PAST_TENSE[decision.action]}: {decision.reason}" if decision else ""

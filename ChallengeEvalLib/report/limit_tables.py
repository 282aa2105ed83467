"""What the CSV tables say of a protocol's limits. Without limits they have none of these columns."""

from collections.abc import Callable

from ..analysis.evaluation import Evaluation
from ..analysis.passes import PassCount
from ..analysis.samples import OVERALL
from ..protocols.acceptance import limited_metrics, limits_of
from ..protocols.protocol import Protocol
from ..results.acceptance import OUTCOMES, Acceptance
from .spreadsheets import Rows, region_cell

LIMITS_TABLE = "limits.csv"
SCORE_HEADINGS = ("at_least", "at_most", "limit")
LEADERBOARD_HEADINGS = ("cases_passed", "cases_judged")


def limit_tables(protocol: Protocol) -> dict[str, Callable[[Evaluation], Rows]]:
    """By file name."""
    return {LIMITS_TABLE: _limit_rows} if protocol.limits else {}


def score_cells(acceptance: Acceptance, key: str) -> tuple[object, ...]:
    check = acceptance.checks.get(key)
    if check is None:
        return None, None, None
    return check.limit.at_least, check.limit.at_most, OUTCOMES[check.passes]


def leaderboard_cells(evaluation: Evaluation, team: str) -> tuple[object, ...]:
    count = evaluation.passes.get((team, OVERALL), PassCount())
    return count.passed, count.judged


def _limit_rows(evaluation: Evaluation) -> Rows:
    stated = evaluation.results.protocol.limits
    keys = limited_metrics(stated)
    yield "team", "region", "passed", "judged", "limits", *(f"{key}_failed" for key in keys)
    for (team, region), count in evaluation.passes.items():
        limits = [] if region == OVERALL else limits_of(stated, region)
        applying = keys if region == OVERALL else [limit.metric.key for limit in limits]
        failed = [count.failed_by_metric[key] if key in applying else None for key in keys]
        words = "; ".join(limit.words for limit in limits)
        yield team, region_cell(region), count.passed, count.judged, words, *failed

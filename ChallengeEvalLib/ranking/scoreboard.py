"""The numbers that a ranking goes by: one per team, case and criterion."""

from dataclasses import dataclass, field

import numpy as np

from ..geometry.grid import Array
from ..io.details import SUBJECT
from ..metrics.catalogue import METRICS, Kind
from ..protocols.protocol import SCORE
from ..results import PairResult, Results


@dataclass(frozen=True, eq=False)
class Criterion:
    """Arrays are (teams, cases). A failure without a value has a merit of minus infinity."""

    key: str
    sign: int  # 1 where higher is better, otherwise -1
    merit: Array  # the value times the sign
    weights: Array  # how many observations a value counts as in a mean; 0 where there is nothing to find


@dataclass(frozen=True, eq=False)
class Scoreboard:
    teams: tuple[str, ...]
    cases: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    details: dict[str, dict[str, str]] = field(default_factory=dict)  # by case: its subject and subgroups

    @property
    def subjects(self) -> Array:
        """Each case's subject, numbered from 0. A case without one is its own."""
        numbers: dict[object, int] = {}
        keys = [self.details.get(case, {}).get(SUBJECT) or (case,) for case in self.cases]
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def scoreboard_of(results: Results) -> Scoreboard:
    excluded = {pair.case for pair in results.pairs if pair.status == "excluded"}
    cases = [case for case in results.cases if case.case not in excluded]
    rows = [[p for p in pairs if p.case not in excluded] for pairs in results.pairs_by_team().values()]
    shape = len(rows), len(cases)
    criteria = []
    for key in results.protocol.ranking.by:
        values = np.array([[_value(pair, key) for pair in row] for row in rows], float).reshape(shape)
        weights = np.isfinite(values).astype(float)
        if results.protocol.ranking.mean_over == "regions":
            weights *= np.reshape(
                [[sum(r.status != "absent" for r in p.regions) for p in row] for row in rows], shape
            )
        if key != SCORE and METRICS[key].kind is Kind.DISTANCE and cases:
            # No file may do worse than none, and withholding one may not add a small penalty to a large mean.
            penalties = np.array([case.penalty_mm for case in cases], float)
            is_withheld = np.array([[pair.status != "ok" for pair in row] for row in rows])
            is_empty = np.array([case.reference_is_empty for case in cases])
            values = np.where(is_withheld & is_empty, penalties.max(), np.minimum(values, penalties))
        sign = 1 if key == SCORE or METRICS[key].higher_is_better else -1
        perfect = 100.0 if key == SCORE else METRICS[key].perfect or 0.0
        criteria.append(Criterion(key, sign, sign * np.nan_to_num(values, nan=perfect), weights))
    return Scoreboard(
        tuple(team.team for team in results.teams),
        tuple(case.case for case in cases),
        tuple(criteria),
        {case.case: case.details for case in cases},
    )


def _value(pair: PairResult, key: str) -> float | None:
    return pair.score if key == SCORE else pair.mean(key)

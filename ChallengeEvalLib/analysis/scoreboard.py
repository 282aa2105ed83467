"""The numbers that a ranking goes by: one for each team, case and criterion."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..cases.details import SUBJECT
from ..geometry.grid import Array
from ..results.record import Results
from .criterion import Criterion
from .recorded_criteria import mean_rank_criterion, overall_criterion, tie_break_criterion
from .samples import Samples


@dataclass(frozen=True, eq=False, kw_only=True)
class Scoreboard:
    teams: tuple[str, ...]
    cases: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    tie_break: Criterion | None = None  # its mean decides between teams of equal rank
    details: dict[str, dict[str, str]] = field(default_factory=dict)  # by case: its subject and subgroups
    unused_columns: tuple[str, ...] = ()  # of a table: those that describe no case
    is_from_a_run: bool = False  # read from scores.csv or regions.csv, which lack the protocol

    @cached_property
    def subjects(self) -> Array:
        """Each case's subject, numbered from 0. A case without one is its own."""
        numbers: dict[tuple[str, str], int] = {}
        subjects = []
        for case in self.cases:
            subject = self.details.get(case, {}).get(SUBJECT)
            key = ("subject", subject) if subject else ("case", case)
            subjects.append(numbers.setdefault(key, len(numbers)))
        return np.array(subjects, int)

    @property
    def first_cases(self) -> Array:
        """The position of each subject's first case."""
        return np.unique(self.subjects, return_index=True)[1]

    def of_subjects(self) -> "Scoreboard":
        """With one value for each subject, as tests need: two scans of a patient are not independent."""
        cases = tuple(self.cases[position] for position in self.first_cases)
        criteria = tuple(criterion.of_subjects(self.subjects) for criterion in self.criteria)
        return replace(self, cases=cases, criteria=criteria, tie_break=None)

    def of_cases(self, chosen: Sequence[int]) -> "Scoreboard":
        """The same teams on the cases at these positions."""
        cases = tuple(self.cases[position] for position in chosen)
        criteria = tuple(criterion.of_cases(chosen) for criterion in self.criteria)
        tie_break = self.tie_break.of_cases(chosen) if self.tie_break else None
        return replace(self, cases=cases, criteria=criteria, tie_break=tie_break)


def scoreboard_of(results: Results, samples: Samples) -> Scoreboard:
    """From the very samples that the summary's means are taken over."""
    cases = results.counted_cases()
    ranking = results.protocol.ranking
    if ranking.averages_case_ranks:
        criteria = [mean_rank_criterion(results, samples)]
    else:
        criteria = [overall_criterion(key, results, samples) for key in ranking.by]
    return Scoreboard(
        teams=tuple(team.team for team in results.teams),
        cases=tuple(case.case for case in cases),
        criteria=tuple(criteria),
        tie_break=tie_break_criterion(results, samples),
        details={case.case: case.details for case in cases},
    )

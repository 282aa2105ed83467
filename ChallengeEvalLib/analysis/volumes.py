"""How well predicted volumes agree with the reference's (Bland and Altman 1986)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..geometry.grid import Array
from ..results.record import Results
from .bootstrap import Interval
from .paired import paired_tests

_SDS_TO_A_LIMIT = 1.96


class CaseVolumes(NamedTuple):
    case: str
    reference_ml: float  # 0 for a spurious region
    prediction_ml: float  # 0 for one that is wholly missed

    @property
    def mean_ml(self) -> float:
        return (self.reference_ml + self.prediction_ml) / 2

    @property
    def difference_ml(self) -> float:
        return self.prediction_ml - self.reference_ml


@dataclass(frozen=True, kw_only=True)
class VolumeAgreement:
    """One team in one region, over the cases in which either mask has it. A missing file has no volume."""

    cases: list[CaseVolumes]
    bias_ml: float  # the mean difference; positive where predictions are too large
    bias_interval: Interval | None  # at 95 %, by subject
    limits_ml: Interval | None  # of agreement: 1.96 SD either side of the bias; none for a single case


def compare_volumes(
    results: Results, regions: Sequence[str], subjects: Array
) -> dict[tuple[str, str], VolumeAgreement]:
    """By team and region. A record that was written without volumes gives none.

    `subjects` numbers the subject of each case that counts.
    """
    subject_by_case = dict(zip((case.case for case in results.counted_cases()), subjects, strict=True))
    wanted = set(regions)
    volumes = defaultdict(list)
    for pair in results.pairs:
        for region in pair.regions:
            if region.reference_ml is None or region.prediction_ml is None or region.status == "absent":
                continue
            if region.region in wanted and pair.case in subject_by_case:
                of_case = CaseVolumes(pair.case, region.reference_ml, region.prediction_ml)
                volumes[pair.team, region.region].append(of_case)
    return {key: _agreement(cases, subject_by_case) for key, cases in volumes.items()}


def _agreement(cases: list[CaseVolumes], subject_by_case: dict[str, int]) -> VolumeAgreement:
    differences = np.array([[case.difference_ml for case in cases]])
    subjects = np.array([subject_by_case[case.case] for case in cases])
    tests = paired_tests(differences, np.ones(differences.shape), subjects)
    bias_ml = float(tests.means[0])
    limits_ml = None
    if len(cases) > 1:
        reach_ml = _SDS_TO_A_LIMIT * float(differences.std(ddof=1))
        limits_ml = bias_ml - reach_ml, bias_ml + reach_ml
    return VolumeAgreement(cases=cases, bias_ml=bias_ml, bias_interval=tests.interval(0), limits_ml=limits_ml)

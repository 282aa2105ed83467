"""The record together with what is worked out from it, once, for all outputs."""

from dataclasses import dataclass

from ..audit import Outlier, find_outliers
from ..ranking.analysis import Analysis, analyse
from ..ranking.means import Mean, means_of
from ..ranking.schemes import DEFAULT_SCHEME
from ..ranking.scoreboard import scoreboard_of
from ..results import Results


@dataclass(frozen=True, eq=False)
class Digest:
    results: Results
    analysis: Analysis
    means: dict[tuple[str, str, str], Mean]
    outliers: list[Outlier]

    @classmethod
    def of(cls, results: Results, scheme: str = DEFAULT_SCHEME) -> "Digest":
        board = scoreboard_of(results)
        return cls(results, analyse(board, scheme), means_of(results, board), find_outliers(results))

    @property
    def teams(self) -> list[str]:
        """From the winner down."""
        return [standing.team for standing in self.analysis.standings] or list(self.analysis.board.teams)

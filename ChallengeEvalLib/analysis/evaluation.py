"""The record together with what is worked out from it, once, for all outputs."""

from dataclasses import dataclass

from ..results.record import Results
from .means import Mean, summarise
from .outliers import Outlier, find_outliers
from .ranking import Analysis, analyse
from .samples import SampleName, collect_samples
from .scoreboard import scoreboard_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    results: Results
    analysis: Analysis
    means: dict[SampleName, Mean]
    outliers: list[Outlier]

    @classmethod
    def of(cls, results: Results) -> "Evaluation":
        """Ranks by the scheme in the record's protocol."""
        samples = collect_samples(results, [case.case for case in results.counted_cases()])
        board = scoreboard_of(results, samples)
        return cls(
            results=results,
            analysis=analyse(board, results.protocol.ranking.scheme),
            means=summarise(samples, board.subjects),
            outliers=find_outliers(results),
        )

    @property
    def teams(self) -> list[str]:
        """From the winner down, or by name if no case counts."""
        ranked = [standing.team for standing in self.analysis.standings]
        return ranked or list(self.analysis.board.teams)

"""The record together with what is worked out from it, once, for all outputs."""

from dataclasses import dataclass
from typing import Any

from ..results.record import Results
from ..results.region_table import region_rows
from .cautions import evaluation_cautions
from .differences import Difference, compare_teams
from .false_alarms import FalseAlarms, count_false_alarms
from .means import Mean, summarise, summarise_some
from .outlier_reasons import Outlier
from .outliers import find_outliers
from .overview import describe, overview
from .passes import PassCount, count_passes
from .pooled_lesions import PooledLesions, pool_lesions
from .presence import reference_regions
from .ranking import Analysis, analyse
from .reader_differences import ReaderDifference, compare_with_readers
from .samples import SampleName, collect_samples
from .scoreboard import scoreboard_of
from .volumes import VolumeAgreement, compare_volumes


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    results: Results
    analysis: Analysis
    means: dict[SampleName, Mean]
    subgroup_means: dict[tuple[str, str], dict[SampleName, Mean]]  # overall ones, by column and subgroup
    regions: list[str]  # those that some reference has
    false_alarms: dict[tuple[str, str], FalseAlarms]  # by team and region
    outliers: list[Outlier]
    lesions: list[PooledLesions]  # for each team and region, if the protocol has lesions
    reader_differences: list[ReaderDifference]  # if there are several readers, or a second observer
    differences: list[Difference]  # between teams
    passes: dict[tuple[str, str], PassCount]  # by team and region, if the protocol has limits
    volumes: dict[tuple[str, str], VolumeAgreement]  # by team and region

    @classmethod
    def of(cls, results: Results) -> "Evaluation":
        """Ranks by the scheme in the record's protocol."""
        samples = collect_samples(results)
        board = scoreboard_of(results, samples)
        analysis = analyse(board, results.protocol.ranking.scheme)
        teams = [standing.team for standing in analysis.standings]
        regions = reference_regions(results)
        cases = results.counted_cases()
        subgroup_means = {}
        for group in analysis.subgroups:
            subgroup_means[group.column, group.name] = summarise_some(
                samples, cases, board.subjects, group.positions
            )
        return cls(
            results=results,
            analysis=analysis,
            means=summarise(samples, cases, board.subjects),
            subgroup_means=subgroup_means,
            regions=regions,
            false_alarms=count_false_alarms(results),
            outliers=find_outliers(results),
            lesions=pool_lesions(results, teams, board.subjects),
            reader_differences=compare_with_readers(results, teams, board.subjects),
            differences=compare_teams(
                results, samples, teams=teams, regions=regions, subjects=board.subjects
            ),
            passes=count_passes(results, teams),
            volumes=compare_volumes(results, regions, board.subjects),
        )

    @property
    def cautions(self) -> list[str]:
        """What a reader must know before quoting the means or the ranking."""
        return evaluation_cautions(self.results, self.analysis, self.means, self.regions)

    @property
    def teams(self) -> list[str]:
        """From the winner down, or by name if no case counts."""
        ranked = [standing.team for standing in self.analysis.standings]
        return ranked or list(self.analysis.board.teams)

    def rows(self) -> list[dict[str, Any]]:
        """The rows of `regions.csv`, as `pandas.DataFrame` takes them. An empty cell is None."""
        headings, *rows = region_rows(self.results)
        return [dict(zip(map(str, headings), row, strict=True)) for row in rows]

    def __repr__(self) -> str:
        return f"<Evaluation: {describe(self.results)}>"

    def _repr_html_(self) -> str:
        return overview(
            self.results, self.analysis.standings, self.means, self.regions, self.cautions
        ).as_html()

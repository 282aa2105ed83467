"""The CSV tables of a record: its values, its findings, and what is worked out from them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ..analysis.cautions import cases_needing_a_look
from ..analysis.evaluation import Evaluation
from ..analysis.false_alarms import FalseAlarms
from ..analysis.standings import Standing
from ..protocols.protocol import SCORE, TIE_BREAK
from ..results.acceptance import check_region
from ..results.record import PairResult
from ..results.region_table import region_rows
from . import limit_tables
from .numbers import detail_titles
from .ranking_tables import BASIS_HEADINGS, basis_cells, interval_cells, rank_interval_cells
from .spreadsheets import Rows, region_cell

FINDINGS_TABLE = "findings.csv"
_COUNT_HEADINGS = ("scored", "missing", "invalid", "excluded", "missed_regions")


def _score_rows(evaluation: Evaluation) -> Rows:
    protocol = evaluation.results.protocol
    limit_headings = limit_tables.SCORE_HEADINGS if protocol.limits else ()
    yield "team", "case", "region", "metric", "value", SCORE, "status", *limit_headings
    for pair in evaluation.results.pairs:
        for region in pair.regions:
            acceptance = check_region(region, protocol) if protocol.limits else None
            for key, value in region.values.items():
                yield (
                    pair.team,
                    pair.case,
                    region.region,
                    key,
                    value,
                    region.scores.get(key),
                    region.status,
                    *(limit_tables.score_cells(acceptance, key) if acceptance else ()),
                )


def _region_rows(evaluation: Evaluation) -> Rows:
    return region_rows(evaluation.results)


def _finding_rows(evaluation: Evaluation) -> Rows:
    yield "team", "case", "severity", "code", "message"
    for team, case, finding in evaluation.results.all_findings():
        yield team, case, finding.severity, finding.code, finding.message


def _leaderboard_rows(evaluation: Evaluation) -> Rows:
    results = evaluation.results
    ranked_keys = [criterion.key for criterion in evaluation.analysis.board.criteria]
    tie_break_keys = [TIE_BREAK] if results.protocol.ranking.tie_break else []
    titles = detail_titles(results)
    has_limits = bool(results.protocol.limits)
    yield (
        *_standing_headings(ranked_keys),
        *_COUNT_HEADINGS,
        *titles,
        *_basis_headings(ranked_keys),
        "needs_a_look",
        *tie_break_keys,
        *(limit_tables.LEADERBOARD_HEADINGS if has_limits else ()),
    )

    needing_a_look = cases_needing_a_look(results)
    pairs_by_team = results.pairs_by_team()
    details_by_team = {team.team: team.details for team in results.teams}
    for standing in evaluation.analysis.standings:
        details = details_by_team[standing.team]
        yield (
            *_standing_cells(standing, ranked_keys),
            *_count_cells(pairs_by_team[standing.team]),
            *map(details.get, titles),
            *_basis_cells(standing, ranked_keys),
            len(needing_a_look.get(standing.team, [])),
            *map(standing.aggregates.get, tie_break_keys),
            *(limit_tables.leaderboard_cells(evaluation, standing.team) if has_limits else ()),
        )


def _basis_headings(ranked_keys: Sequence[str]) -> Iterator[str]:
    for key in ranked_keys:
        for heading in BASIS_HEADINGS:
            yield f"{key}_{heading}"


def _basis_cells(standing: Standing, ranked_keys: Sequence[str]) -> Iterator[object]:
    for key in ranked_keys:
        yield from basis_cells(standing.bases[key])


def _standing_headings(ranked_keys: Sequence[str]) -> list[str]:
    headings = ["rank", "team", *ranked_keys]
    if len(ranked_keys) > 1:
        headings.append("rank_sum")
    for key in ranked_keys:
        headings += [f"{key}_low", f"{key}_high"]
    headings += ["rank_low", "rank_high"]
    return headings


def _standing_cells(standing: Standing, ranked_keys: Sequence[str]) -> list[object]:
    cells: list[object] = [standing.rank, standing.team]
    for key in ranked_keys:
        cells.append(standing.aggregates[key])
    if len(ranked_keys) > 1:
        cells.append(standing.rank_sum)
    for key in ranked_keys:
        cells += interval_cells(standing.intervals[key])
    cells += rank_interval_cells(standing)
    return cells


def _count_cells(pairs: Sequence[PairResult]) -> list[int]:
    pair_counts: Counter[str] = Counter()
    region_counts: Counter[str] = Counter()
    for pair in pairs:
        pair_counts[pair.status] += 1
        for region in pair.regions:
            region_counts[region.status] += 1
    return [
        pair_counts["ok"],
        pair_counts["missing"],
        pair_counts["invalid"],
        pair_counts["excluded"],
        region_counts["missed"],
    ]


def _summary_rows(evaluation: Evaluation) -> Rows:
    yield (
        "team",
        "region",
        "metric",
        "mean",
        "mean_low",
        "mean_high",
        "sd",
        "median",
        "count",
        "failures",
        "subjects",
        "penalties",
        "mean_without_penalties",
        "mean_where_present",
        "count_where_present",
        "false_alarms",
        "cases_where_absent",
    )
    for name, mean in evaluation.means.items():
        alarms = evaluation.false_alarms.get((name.team, name.region), FalseAlarms(count=0, cases=0))
        yield (
            name.team,
            region_cell(name.region),
            name.metric,
            mean.value,
            *interval_cells(mean.interval),
            mean.sd,
            mean.median,
            mean.count,
            mean.failures,
            mean.subjects,
            mean.penalties,
            mean.value_without_penalties,
            mean.where_present.value,
            mean.where_present.count,
            alarms.count,
            alarms.cases,
        )


def _subgroup_mean_rows(evaluation: Evaluation) -> Rows:
    yield (
        *("column", "subgroup", "team", "metric", "mean", "mean_low", "mean_high", "sd", "median"),
        *(*BASIS_HEADINGS, "failures", "subjects"),
    )
    for (column, subgroup), means in evaluation.subgroup_means.items():
        for name, mean in means.items():
            yield (
                *(column, subgroup, name.team, name.metric),
                *(mean.value, *interval_cells(mean.interval), mean.sd, mean.median),
                *(*basis_cells(mean), mean.failures, mean.subjects),
            )


def _difference_rows(evaluation: Evaluation) -> Rows:
    yield (
        *("first", "second", "region", "metric", "mean_difference", "low", "high", "p", "p_holm", "n"),
        *("subjects", "cases_with_penalties", "failures"),
    )
    for one in evaluation.differences:
        yield (
            *(one.first, one.second, region_cell(one.region), one.metric),
            *(one.mean, *interval_cells(one.interval), one.p, one.p_holm, one.cases),
            *(one.subjects, one.cases_with_penalties, one.failures),
        )


def _outlier_rows(evaluation: Evaluation) -> Rows:
    yield "team", "case", "region", "reason", "explanation", "dice", "other_teams"
    for outlier in evaluation.outliers:
        yield (
            outlier.team,
            outlier.case,
            outlier.region,
            outlier.reason,
            outlier.explanation,
            outlier.example.dice,
            ", ".join(outlier.other_teams),
        )


def _volume_rows(evaluation: Evaluation) -> Rows:
    yield "team", "region", "cases", "bias_ml", "bias_low", "bias_high", "agreement_low", "agreement_high"
    for (team, region), agreement in evaluation.volumes.items():
        yield (
            team,
            region,
            len(agreement.cases),
            agreement.bias_ml,
            *interval_cells(agreement.bias_interval),
            *interval_cells(agreement.limits_ml),
        )


EVALUATION_TABLES: dict[str, Callable[[Evaluation], Rows]] = {
    "scores.csv": _score_rows,
    "regions.csv": _region_rows,
    FINDINGS_TABLE: _finding_rows,
    "leaderboard.csv": _leaderboard_rows,
    "summary.csv": _summary_rows,
    "subgroup-means.csv": _subgroup_mean_rows,
    "differences.csv": _difference_rows,
    "volumes.csv": _volume_rows,
    "outliers.csv": _outlier_rows,
}

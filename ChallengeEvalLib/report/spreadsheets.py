"""The CSV files. Numbers keep full precision, and users' text stays text."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..analysis.bootstrap import Interval
from ..analysis.evaluation import Evaluation
from ..analysis.ranking import Analysis, Standing
from ..base.files import write_text
from ..results.record import Results

Rows = Iterator[Sequence[object]]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
            for cell in row
        ]
        for row in rows
    )
    write_text(path, text.getvalue())


def write_spreadsheets(evaluation: Evaluation, out: Path) -> None:
    results = evaluation.results
    write_csv(out / "scores.csv", _scores(results))
    write_csv(out / "regions.csv", _regions(results))
    write_csv(out / "findings.csv", _findings(results))
    write_csv(out / "leaderboard.csv", _leaderboard(evaluation))
    write_csv(out / "summary.csv", _summary(evaluation))
    write_csv(out / "outliers.csv", _outliers(evaluation))
    write_analyses({results.protocol.name: evaluation.analysis}, out)


def write_analyses(analyses: dict[str, Analysis], out: Path) -> None:
    write_csv(out / "significance.csv", _significance(analyses))
    write_csv(out / "subgroups.csv", _subgroups(analyses))
    write_csv(out / "decisive-cases.csv", _decisive_cases(analyses))


def ranking_rows(analyses: dict[str, Analysis]) -> Rows:
    yield (
        "task",
        "team",
        "aggregate",
        "rank",
        "aggregate_low",
        "aggregate_high",
        "rank_low",
        "rank_high",
        "failures",
    )
    for task, analysis in analyses.items():
        for one in analysis.standings:
            bounds = *_bounds(one.intervals["value"]), *_rank_bounds(one)
            yield task, one.team, one.aggregates["value"], one.rank, *bounds, one.failures


def _bounds(interval: Interval | None) -> Sequence[float | None]:
    return interval or (None, None)


def _rank_bounds(standing: Standing) -> list[int | None]:
    return [None if rank is None else int(rank) for rank in _bounds(standing.rank_interval)]


def _scores(results: Results) -> Rows:
    yield "team", "case", "region", "metric", "value", "score", "status"
    for pair in results.pairs:
        for region in pair.regions:
            for key, value in region.values.items():
                yield pair.team, pair.case, region.region, key, value, region.scores.get(key), region.status


def _regions(results: Results) -> Rows:
    keys = results.protocol.recorded_metrics
    scored = results.protocol.metrics if results.protocol.score else ()
    yield "team", "case", "region", "status", *keys, *(f"{key}_score" for key in scored)
    for pair in results.pairs:
        for region in pair.regions:
            values = *map(region.values.get, keys), *map(region.scores.get, scored)
            yield pair.team, pair.case, region.region, region.status, *values


def _findings(results: Results) -> Rows:
    yield "team", "case", "severity", "code", "message"
    for team, case, finding in results.all_findings():
        yield team, case, finding.severity, finding.code, finding.message


def _leaderboard(evaluation: Evaluation) -> Rows:
    results = evaluation.results
    keys = results.protocol.ranking.by
    is_summed = len(keys) > 1
    details = {team.team: team.details for team in results.teams}
    titles = list(dict.fromkeys(itertools.chain.from_iterable(details.values())))
    bounded = [f"{key}_{end}" for key in (*keys, "rank") for end in ("low", "high")]
    counted = "scored", "missing", "invalid", "excluded", "missed_regions"
    yield "rank", "team", *keys, *["rank_sum"] * is_summed, *bounded, *counted, *titles
    by_team = results.pairs_by_team()
    for one in evaluation.analysis.standings:
        statuses = Counter(pair.status for pair in by_team[one.team])
        yield (
            one.rank,
            one.team,
            *one.aggregates.values(),
            *[one.rank_sum] * is_summed,
            *(bound for key in keys for bound in _bounds(one.intervals[key])),
            *_rank_bounds(one),
            *(statuses["ok"], statuses["missing"], statuses["invalid"], statuses["excluded"]),
            sum(region.status == "missed" for pair in by_team[one.team] for region in pair.regions),
            *map(details[one.team].get, titles),
        )


def _summary(evaluation: Evaluation) -> Rows:
    yield "team", "region", "metric", "mean", "mean_low", "mean_high", "sd", "median", "count", "failures"
    for (team, region, key), mean in evaluation.means.items():
        figures = mean.value, *_bounds(mean.interval), mean.sd, mean.median, mean.count, mean.failures
        yield team, region or "overall", key, *figures


def _outliers(evaluation: Evaluation) -> Rows:
    yield "team", "case", "region", "reason", "explanation", "dice", "other_teams"
    for one in evaluation.outliers:
        yield (
            one.team,
            one.case,
            one.region,
            one.reason,
            one.explanation,
            one.example.dice,
            ", ".join(one.other_teams),
        )


def _significance(analyses: dict[str, Analysis]) -> Rows:
    yield "task", "metric", "better", "worse", "p", "p_holm"
    for task, analysis in analyses.items():
        teams = analysis.board.teams
        for key, pair in itertools.product(analysis.p, itertools.permutations(range(len(teams)), 2)):
            yield (
                task,
                key,
                teams[pair[0]],
                teams[pair[1]],
                float(analysis.p[key][pair]),
                float(analysis.p_holm[key][pair]),
            )


def _subgroups(analyses: dict[str, Analysis]) -> Rows:
    yield (
        "task",
        "column",
        "subgroup",
        "cases",
        "team",
        "rank",
        "metric",
        "aggregate",
        "aggregate_low",
        "aggregate_high",
    )
    for task, analysis in analyses.items():
        for group in analysis.subgroups:
            for one in group.standings:
                for key, value in one.aggregates.items():
                    place = task, group.column, group.name, group.cases, one.team, one.rank
                    yield *place, key, value, *_bounds(one.intervals[key])


def _decisive_cases(analyses: dict[str, Analysis]) -> Rows:
    yield "task", "case", "winners_without_it"
    for task, analysis in analyses.items():
        for case, winners in (analysis.decisive_cases or {}).items():
            yield task, case, ", ".join(winners)

"""The HTML pages. Each is one file that needs no network."""

import base64
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import jinja2

from ..analysis.evaluation import Evaluation
from ..analysis.outliers import REASONS
from ..analysis.ranking import Analysis
from ..analysis.samples import OVERALL, whole_structures
from ..base.files import safe_name, write_text
from ..base.findings import Finding
from ..base.names import counted
from ..base.palette import PREDICTION_HEX, REFERENCE_HEX
from ..protocols.protocol import SCORE
from ..results.decisions import standing_decisions
from ..results.record import OBSERVER, PairResult
from ..results.wording import error_in_words, headline
from ..scoring.thumbnail import Thumbnail
from . import figures, method
from .numbers import Column, aggregate_column, column, headline_column, rank_range, ranked_columns, tally
from .private import private_columns, private_findings

REPORT, TEAM_REPORTS, FIGURES = "report.html", "team-reports", "figures"
_PICTURE_BUDGET_BYTES = 12 * 2**20
_MOST_OUTLIER_CARDS = 12

Pictures = Callable[[PairResult], Thumbnail | None]


def write_pages(evaluation: Evaluation, pictures: Pictures, out: Path) -> None:
    results, protocol = evaluation.results, evaluation.results.protocol
    columns = ranked_columns(protocol)
    plots = _distributions(evaluation) | _ranking_plots(evaluation.analysis, columns)
    keys = list(dict.fromkeys([SCORE] * bool(protocol.score) + list(protocol.metrics)))
    findings: dict[tuple[str, str], list[tuple[str, str, Finding]]] = defaultdict(list)
    for team, case, finding in results.all_findings():
        findings[finding.severity, finding.code].append((team, case, finding))
    page = _render(
        REPORT,
        evaluation=evaluation,
        results=results,
        analysis=evaluation.analysis,
        ranked=columns,
        headlines=[headline_column(key, protocol) for key in keys],
        columns=[column(key) for key in protocol.recorded_metrics],
        regions=list(dict.fromkeys(region for _, region, _ in evaluation.means if region != OVERALL)),
        details={team.team: team.details for team in results.teams},
        detail_titles=list(dict.fromkeys(title for team in results.teams for title in team.details)),
        by_team=results.pairs_by_team(),
        anchors={(pair.team, pair.case): index for index, pair in enumerate(results.pairs)},
        pictures=_within_budget(evaluation, pictures),
        plots=_exported(plots, out),
        findings=sorted(findings.items(), key=lambda item: ("error", "warning", "note").index(item[0][0])),
        standing=standing_decisions(results),
    )
    for team, pairs in results.pairs_by_team().items():
        private = _render(
            "team.html",
            team=team,
            results=results,
            pairs=pairs,
            means=evaluation.means,
            columns=private_columns(protocol),
            problems=private_findings(results, team, pairs),
        )
        write_text(out / TEAM_REPORTS / f"{safe_name(team)}.html", private)
    write_text(out / REPORT, page)


def write_table_page(name: str, analyses: dict[str, Analysis], out: Path) -> None:
    tasks = []
    for task, analysis in analyses.items():
        [criterion] = analysis.board.criteria
        plain = Column("value", "Value", decimals=4, higher_is_better=criterion.higher_is_better)
        columns = [aggregate_column(plain, analysis.scheme)]
        values = dict(zip(analysis.board.teams, (criterion.merit * criterion.sign).tolist(), strict=True))
        samples = {
            s.team: [v if abs(v) < float("inf") else float("nan") for v in values[s.team]]
            for s in analysis.standings
        }
        plots = {"box-value": figures.box_plot(plain, samples)} | _ranking_plots(analysis, [plain])
        tasks.append((task, analysis, columns, _exported(plots, out, f"{safe_name(task)}-" * bool(task))))
    write_text(out / REPORT, _render("table.html", name=name, tasks=tasks))


def _distributions(evaluation: Evaluation) -> dict[str, str]:
    results, board = evaluation.results, evaluation.analysis.board
    if len(board.cases) * len(board.teams) < 2:
        return {}
    by_team = results.pairs_by_team()
    plots = {}
    for key in [SCORE] * bool(results.protocol.score) + list(results.protocol.metrics):
        samples = {}
        for team in evaluation.teams:
            values = [pair.score for pair in by_team[team] if pair.score is not None]
            if key != SCORE:
                regions = (
                    region for pair in by_team[team] for region in whole_structures(pair, results.protocol)
                )
                values = [
                    float("nan") if (value := region.values[key]) is None else value for region in regions
                ]
            samples[team] = values
        plots[f"box-{key}"] = figures.box_plot(column(key), samples)
    if len(board.teams) > 1 and len(board.cases) > 1:
        first = board.criteria[0]
        cells = (first.merit * first.sign)[[board.teams.index(team) for team in evaluation.teams]]
        plots["heat-map"] = figures.heat_map(column(first.key), evaluation.teams, board.cases, cells)
    return plots


def _ranking_plots(analysis: Analysis, columns: list[Column]) -> dict[str, str]:
    if len(analysis.board.teams) < 2 or analysis.drawn_ranks is None:
        return {}
    plots = {"rank-stability": figures.rank_stability(analysis, analysis.drawn_ranks)}
    return plots | {f"significance-{c.key}": figures.significance(analysis, c) for c in columns}


def _exported(plots: dict[str, str], out: Path, prefix: str = "") -> dict[str, str]:
    """Writes each plot as a file, and returns it as an address to embed."""
    for name, svg in plots.items():
        write_text(out / FIGURES / f"{prefix}{name}.svg", svg)
    return {
        name: f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
        for name, svg in plots.items()
    }


def _within_budget(evaluation: Evaluation, pictures: Pictures) -> dict[tuple[str, str], Thumbnail]:
    """The outliers' pictures first, then those of the poorest pairs."""
    scored = sorted(
        (pair for pair in evaluation.results.pairs if pair.status == "ok"), key=lambda pair: pair.dice or 0
    )
    chosen, left = {}, _PICTURE_BUDGET_BYTES
    for pair in itertools.chain((outlier.example for outlier in evaluation.outliers), scored):
        if left > 2**16 and (pair.team, pair.case) not in chosen and (picture := pictures(pair)):
            size = len(picture.jpeg_base64) + len(picture.reference) + len(picture.prediction)
            if size < min(left, _PICTURE_BUDGET_BYTES / 24):
                chosen[pair.team, pair.case] = picture
                left -= size
    return chosen


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        column=column,
        counted=counted,
        error_in_words=error_in_words,
        headline=headline,
        method=method,
        rank_range=rank_range,
        tally=tally,
        MOST_OUTLIER_CARDS=_MOST_OUTLIER_CARDS,
        OBSERVER=OBSERVER,
        OVERALL=OVERALL,
        PREDICTION_HEX=PREDICTION_HEX,
        REASONS=REASONS,
        REFERENCE_HEX=REFERENCE_HEX,
    )
    return environment


def _render(template: str, /, **context: object) -> str:
    return _environment().get_template(template).render(context)

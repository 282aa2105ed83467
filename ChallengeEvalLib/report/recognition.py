"""Knows a results folder's files by their content, where no list says which ones this program wrote."""

from collections.abc import Iterator
from pathlib import Path

from ..base.own_files import begins_with, mentions
from ..results.storage import has_results
from .file_names import (
    BOX_PLOT_PREFIX,
    FIGURES,
    HEAT_MAP,
    HTML_TABLES,
    LATEX_TABLES,
    METHODS,
    OUTDATED_NOTICE,
    RANK_STABILITY,
    REGION_PLOT_PREFIX,
    REPORT,
    SIGNIFICANCE_PREFIX,
    TEAM_REPORTS,
    VOLUME_PLOT_PREFIX,
)
from .limit_tables import LIMITS_TABLE
from .method import FIRST_WORDS
from .paper.latex import FIRST_LINE
from .ranking_tables import RANKING_TABLE

NOTICE_HEADING = "ChallengeEval has not finished writing this folder."

# As they were first written. Later releases only add columns.
_BEGINNINGS = {
    "scores.csv": "team,case,region,metric,value,score,status",
    "regions.csv": "team,case,region,status,",
    "findings.csv": "team,case,severity,code,message",
    "leaderboard.csv": "rank,team,",
    "summary.csv": "team,region,metric,mean,mean_low,mean_high,",
    "outliers.csv": "team,case,region,reason,explanation,",
    "differences.csv": "first,second,region,metric,mean_difference,low,high,p,p_holm,",
    "volumes.csv": "team,region,cases,bias_ml,bias_low,bias_high,",
    LIMITS_TABLE: "team,region,passed,judged,limits,",
    LATEX_TABLES: FIRST_LINE,
    METHODS: FIRST_WORDS,
    "lesions.csv": "team,case,region,lesion,status,reference_mm3,prediction_mm3,l_mm,",
    "lesion-summary.csv": "team,region,metric,from_mm3,below_mm3,",
    "significance.csv": "task,metric,better,worse,p,p_holm",
    "subgroups.csv": "task,column,subgroup,cases,team,rank,",
    "subgroup-means.csv": "column,subgroup,team,metric,mean,mean_low,",
    "decisive-cases.csv": "task,case,winners_without_it",
    RANKING_TABLE: "task,team,aggregate,rank,aggregate_low,",
    OUTDATED_NOTICE: NOTICE_HEADING,
}
_FOOTER = "Made with ChallengeEval"
# A table's figures have their task in front.
_FIGURE_PATTERNS = (
    f"*{BOX_PLOT_PREFIX}*",
    HEAT_MAP,
    f"*{RANK_STABILITY}",
    f"*{SIGNIFICANCE_PREFIX}*",
    f"{REGION_PLOT_PREFIX}*",
    f"{VOLUME_PLOT_PREFIX}*",
)


def recognise_outputs(folder: Path) -> Iterator[Path]:
    """The tables, pages and figures. There are none without a record or a ranking, which is written first."""
    if not (has_results(folder) or begins_with(folder / RANKING_TABLE, _BEGINNINGS[RANKING_TABLE])):
        return
    for name, beginning in _BEGINNINGS.items():
        if begins_with(folder / name, beginning):
            yield folder / name
    for page in (folder / REPORT, folder / HTML_TABLES, *folder.glob(f"{TEAM_REPORTS}/*.html")):
        if mentions(page, _FOOTER):
            yield page
    for pattern in _FIGURE_PATTERNS:
        yield from filter(_is_undated_plot, folder.glob(f"{FIGURES}/{pattern}.svg"))


def _is_undated_plot(path: Path) -> bool:
    """Matplotlib dates a figure unless it is told not to, as ours tell it."""
    return mentions(path, '<g id="figure_1">') and not mentions(path, "<dc:date>")

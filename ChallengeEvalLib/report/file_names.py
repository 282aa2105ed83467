"""The names of the pages and figures in a results folder. The tables' names stand beside their rows."""

REPORT = "report.html"
TEAM_REPORTS = "team-reports"
FIGURES = "figures"

# The figures, without their extension. A prefix is followed by a metric's key.
BOX_PLOT_PREFIX = "box-"
HEAT_MAP = "heat-map"
RANK_STABILITY = "rank-stability"
SIGNIFICANCE_PREFIX = "significance-"

PAGE_AND_FIGURE_PATTERNS = (
    REPORT,
    f"{TEAM_REPORTS}/*.html",
    f"{FIGURES}/{BOX_PLOT_PREFIX}*.svg",
    f"{FIGURES}/{HEAT_MAP}.svg",
    f"{FIGURES}/{RANK_STABILITY}.svg",
    f"{FIGURES}/{SIGNIFICANCE_PREFIX}*.svg",
)

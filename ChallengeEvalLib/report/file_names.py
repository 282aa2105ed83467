"""The names of the pages and figures in a results folder. The tables' names stand beside their rows."""

from collections.abc import Iterable

from ..base.files import safe_name

OUTDATED_NOTICE = "OUTDATED.txt"
REPORT = "report.html"
LATEX_TABLES = "tables.tex"
HTML_TABLES = "tables.html"
METHODS = "methods.txt"
TEAM_REPORTS = "team-reports"
FIGURES = "figures"

# The figures, without their extension. A prefix is followed by a metric's key.
BOX_PLOT_PREFIX = "box-"
REGION_PLOT_PREFIX = "regions-"
VOLUME_PLOT_PREFIX = "volume-"  # this one is followed by a team and a region
HEAT_MAP = "heat-map"
RANK_STABILITY = "rank-stability"
SIGNIFICANCE_PREFIX = "significance-"


def team_page(team: str) -> str:
    return f"{TEAM_REPORTS}/{safe_name(team)}.html"


def volume_plot(team: str, region: str) -> str:
    """The figure's name."""
    return VOLUME_PLOT_PREFIX + safe_name(f"{team}-{region}")


def figure(name: str, task: str = "") -> str:
    """Its file. Only a user's own table has tasks."""
    prefix = f"{safe_name(task)}-" if task else ""
    return f"{FIGURES}/{prefix}{name}.svg"


def ranking_figures(plotted_keys: Iterable[str], tested_keys: Iterable[str], task: str = "") -> list[str]:
    """The files of the figures that a ranking can have."""
    names = [RANK_STABILITY]
    names += [BOX_PLOT_PREFIX + key for key in plotted_keys]
    names += [SIGNIFICANCE_PREFIX + key for key in tested_keys]
    return [figure(name, task) for name in names]

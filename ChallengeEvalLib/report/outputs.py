"""Writes a results folder."""

import importlib.util
from collections.abc import Callable
from pathlib import Path

from ..evaluation.picture import Picture
from ..ranking.analysis import Analysis
from ..results import PairResult, save_results
from .digest import Digest
from .spreadsheets import ranking_rows, write_analyses, write_csv, write_spreadsheets

HTML_PACKAGES = ("jinja2", "matplotlib")  # Slicer bundles neither


def missing_html_packages() -> list[str]:
    return [name for name in HTML_PACKAGES if importlib.util.find_spec(name) is None]


def write_outputs(digest: Digest, out: Path, pictures: Callable[[PairResult], Picture | None] | None) -> None:
    """Without `pictures`, no HTML is written. Each file appears whole or not at all."""
    _remove_derived(out)
    save_results(digest.results, out)
    write_spreadsheets(digest, out)
    if pictures:
        from .pages import write_pages

        write_pages(digest, pictures, out)


def write_table_outputs(name: str, analyses: dict[str, Analysis], out: Path, with_html: bool) -> None:
    write_csv(out / "ranking.csv", ranking_rows(analyses))
    write_analyses(analyses, out)
    if with_html:
        from .pages import write_table_page

        write_table_page(name, analyses, out)


def _remove_derived(out: Path) -> None:
    """An earlier run's files must not outlive its record, and pass for this run's."""
    if not (out / "results.json").is_file():
        return
    tables = (
        "scores",
        "regions",
        "findings",
        "leaderboard",
        "summary",
        "outliers",
        "significance",
        "subgroups",
    )
    figures = "box-*", "heat-map", "rank-stability", "significance-*"
    patterns = [f"{name}.csv" for name in (*tables, "decisive-cases")] + [
        f"figures/{name}.svg" for name in figures
    ]
    for pattern in ("report.html", "team-reports/*.html", *patterns):
        for path in out.glob(pattern):
            path.unlink()

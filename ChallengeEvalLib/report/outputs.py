"""Writes a results folder. Whoever calls these functions holds the folder's lock."""

import contextlib
import importlib.util
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..analysis.ranking import Analysis
from ..analysis.scoreboard import Scoreboard
from ..base.errors import ChallengeEvalError
from ..base.files import write_text
from ..base.own_files import FileSet, OwnFiles, mentions
from ..batch.pictures import Pictures
from ..protocols.protocol import Protocol
from ..results.record import Results
from ..results.storage import FILE_NAME, save_results
from . import file_names
from .evaluation_tables import EVALUATION_TABLES
from .file_names import OUTDATED_NOTICE, REPORT
from .lesion_tables import lesion_tables
from .limit_tables import limit_tables
from .numbers import ranked_columns, summary_columns
from .paper.files import paper_file_names, write_paper_files
from .ranking_tables import ANALYSIS_TABLES, RANKING_TABLE, ranking_rows
from .readers import reader_tables
from .recognition import NOTICE_HEADING, recognise_outputs
from .spreadsheets import write_csv

HTML_PACKAGES = ("jinja2", "matplotlib")  # Slicer bundles neither, so `pages` is imported only when needed

_OUTPUTS = FileSet(name="results", recognise=recognise_outputs)
_OUTDATED_MARK = 'id="outdated"'
_PAGE_NOTICE = (
    f'<p {_OUTDATED_MARK} style="padding: 14px; border: 3px solid #b4470a; color: #b4470a; font-size: 18px">'
    "<b>Outdated.</b> The results have changed since this page was written. Do not quote its numbers.</p>"
)
_FIGURE_NOTICE = f'<text {_OUTDATED_MARK} x="30%" y="50%" font-size="36" fill="#b4470a">Outdated</text>'
_UNFINISHED = "Any table or page here may be outdated. Run the last command again."


class OutdatedFilesError(ChallengeEvalError):
    """The record is saved, but not all that derives from it could be written."""

    def __init__(self, problem: str, out: Path, saved: str = "The results are stored.") -> None:
        super().__init__(problem, out, saved)
        self.problem = problem
        self._message = f'{saved} {problem} Files are outdated until you run: rank "{out}" --out "{out}"'

    def __str__(self) -> str:
        return self._message


def missing_html_packages() -> list[str]:
    """The packages that the pages need and that are not installed."""
    return [name for name in HTML_PACKAGES if importlib.util.find_spec(name) is None]


def check_outputs(
    out: Path,
    protocol: Protocol,
    teams: Iterable[str],
    *,
    with_html: bool,
    has_readers: bool = False,
    inputs: Iterable[Path] = (),
) -> None:
    """Raises if writing such results would replace a file of the user's, or one of the `inputs`."""
    names = [
        *EVALUATION_TABLES,
        *lesion_tables(protocol),
        *limit_tables(protocol),
        *reader_tables(has_readers=has_readers),
        *ANALYSIS_TABLES,
        *paper_file_names(with_html=with_html),
    ]
    if with_html and not missing_html_packages():
        plotted = [column.key for column in summary_columns(protocol)]
        tested = [column.key for column in ranked_columns(protocol)]
        names += [REPORT, *map(file_names.team_page, teams), file_names.figure(file_names.HEAT_MAP)]
        names += [file_names.figure(file_names.REGION_PLOT_PREFIX + key) for key in plotted]
        names += file_names.ranking_figures(plotted, tested)
    _check(OwnFiles(out, _OUTPUTS), names, inputs)


def check_table_outputs(out: Path, table: Path, boards: dict[str, Scoreboard], with_html: bool) -> None:
    """Raises if ranking the table there would replace a record, a file of the user's, or the table."""
    if mentions(out / FILE_NAME, '"format_version"'):
        raise ChallengeEvalError(
            f"{out}: ranking this table there would replace other files. Choose another --out."
        )
    names = [RANKING_TABLE, *ANALYSIS_TABLES]
    if with_html:
        names.append(REPORT)
        for task, board in boards.items():
            keys = [criterion.key for criterion in board.criteria]
            names += file_names.ranking_figures(keys, keys, task)
    _check(OwnFiles(out, _OUTPUTS), names, inputs=[table])


def write_outputs(evaluation: Evaluation, out: Path, pictures: Pictures | None) -> None:
    """Writes the record, the tables and, given `pictures`, the pages. Each appears whole or not at all.

    An earlier run's files must not pass for this run's. They are removed, except for pages that are wanted
    but cannot be written again: those stay, marked as outdated. Until all is done, a notice lies beside them.
    """
    files = OwnFiles(out, _OUTPUTS)
    _save_record(evaluation.results, files)
    try:
        _write_derived_files(evaluation, files, pictures)
        _withdraw_notice(files)
    except (ChallengeEvalError, OSError) as error:
        outdated = OutdatedFilesError(str(error), out)
        with contextlib.suppress(ChallengeEvalError, OSError):  # on a full disk, the first notice must do
            _post_notice(files, str(outdated))
        raise outdated from error


def write_table_outputs(name: str, analyses: dict[str, Analysis], out: Path, with_html: bool) -> None:
    """Writes the ranking of each task in a user's own table, whose file is called `name`."""
    files = OwnFiles(out, _OUTPUTS)
    _post_notice(files, _UNFINISHED)
    _retire_earlier_files(files)
    with files.drafting() as drafts:
        write_csv(drafts / RANKING_TABLE, ranking_rows(analyses))
        _write_analysis_tables(analyses, drafts)
        if with_html:
            from .pages import write_table_page

            write_table_page(name, analyses, drafts)
    files.remove(files.earlier)
    _withdraw_notice(files)


def is_unfinished(out: Path) -> bool:
    """Whether a command has left files there that may be outdated."""
    return mentions(out / OUTDATED_NOTICE, NOTICE_HEADING)


def has_current_report(out: Path) -> bool:
    """Whether the folder has a report that is not outdated."""
    page = out / REPORT
    return page.is_file() and not mentions(page, _OUTDATED_MARK) and not is_unfinished(out)


def _check(files: OwnFiles, names: list[str], inputs: Iterable[Path]) -> None:
    at_stake = [files.folder / name for name in (FILE_NAME, *names, *files.earlier)]
    for given in inputs:
        if any(path.exists() and path.samefile(given) for path in at_stake):
            raise ChallengeEvalError(
                f"{given}: this input would be replaced by the results. Choose another --out."
            )
    files.check([*names, OUTDATED_NOTICE])


def _save_record(results: Results, files: OwnFiles) -> None:
    """If that fails, the folder stays as it was."""
    was_unfinished = is_unfinished(files.folder)
    files.adopt(FILE_NAME)  # the caller has read it as a record, even if someone has edited it
    try:
        _post_notice(files, _UNFINISHED)
        with files.drafting() as drafts:
            save_results(results, drafts)
        files.raise_if_stuck()
    except (ChallengeEvalError, OSError) as error:
        if not was_unfinished:
            files.remove([OUTDATED_NOTICE])
        raise ChallengeEvalError(f"Nothing is stored. {error}") from error


def _write_derived_files(evaluation: Evaluation, files: OwnFiles, pictures: Pictures | None) -> None:
    _retire_earlier_files(files)
    with files.drafting() as drafts:
        tables = EVALUATION_TABLES | lesion_tables(evaluation.results.protocol)
        tables |= limit_tables(evaluation.results.protocol)
        tables |= reader_tables(has_readers=evaluation.results.has_readers)
        for name, rows_of in tables.items():
            write_csv(drafts / name, rows_of(evaluation))
        task = evaluation.results.protocol.name
        _write_analysis_tables({task: evaluation.analysis}, drafts)
        write_paper_files(evaluation, drafts, with_html=pictures is not None)
    if pictures is not None:
        if missing_html_packages():
            return
        from .pages import write_pages

        with files.drafting() as drafts:
            write_pages(evaluation, pictures, drafts)
    files.remove(files.earlier)


def _write_analysis_tables(analyses: dict[str, Analysis], out: Path) -> None:
    for name, rows_of in ANALYSIS_TABLES.items():
        write_csv(out / name, rows_of(analyses))


def _post_notice(files: OwnFiles, words: str) -> None:
    with files.drafting() as drafts:
        write_text(drafts / OUTDATED_NOTICE, f"{NOTICE_HEADING}\n{words}\n")


def _withdraw_notice(files: OwnFiles) -> None:
    """Raises instead, if a file could not be replaced."""
    files.raise_if_stuck()
    files.remove([OUTDATED_NOTICE])


def _retire_earlier_files(files: OwnFiles) -> None:
    """Removes the tables and the files for a paper, and marks the pages and figures as outdated."""
    for_a_paper = paper_file_names(with_html=True)
    files.remove([name for name in files.earlier if name.endswith(".csv") or name in for_a_paper])
    with files.drafting(are_current=False) as drafts:
        for name, text in _unmarked_pages_and_figures(files):
            write_text(drafts / name, _marked_as_outdated(name, text))


def _unmarked_pages_and_figures(files: OwnFiles) -> Iterator[tuple[str, str]]:
    for name in files.earlier:
        if name.endswith((".html", ".svg")) and files.is_own(name):
            text = (files.folder / name).read_text(encoding="utf-8", errors="replace")
            if _OUTDATED_MARK not in text:
                yield name, text


def _marked_as_outdated(name: str, text: str) -> str:
    if name.endswith(".svg"):
        return text.replace("</svg>", f"{_FIGURE_NOTICE}</svg>")
    return text.replace("<body>", f"<body>{_PAGE_NOTICE}", 1)

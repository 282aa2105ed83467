"""Ranks saved results again, after another scheme or a decision, or ranks a table of values."""

from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..analysis.long_table import read_scoreboards
from ..analysis.ranking import Analysis, analyse
from ..analysis.schemes import checked_scheme
from ..base.errors import ChallengeEvalError
from ..base.files import PathLike, existing_path, output_folder
from ..base.locking import at_rest, locked
from ..batch.pictures import Pictures
from ..batch.resume import ResumeCache
from ..cases.relocation import relocated
from ..protocols.protocol import MEAN_THEN_RANK
from ..report.outputs import (
    OutdatedFilesError,
    check_table_outputs,
    missing_html_packages,
    write_outputs,
    write_table_outputs,
)
from ..results.comparing import is_same_run
from ..results.decisions import add_decision, merge_decisions
from ..results.record import Action, Results
from ..results.storage import load_results, results_folder, results_if_any
from .evaluating import check_outputs_of


def rank_results(
    source: PathLike, out: PathLike, scheme: str | None = None, report: bool = True
) -> Evaluation:
    """Ranks saved results again, by `scheme` or else by their own. It needs no images.

    The record in `out` names the scheme, so later decisions there rank by it too. Earlier ones stay.
    """
    source_path = existing_path(source)
    source_folder = results_folder(source_path)
    scheme_name = None if scheme is None else checked_scheme(scheme)
    target = output_folder(out)
    with at_rest(target):
        _results_to_rank(source_path, target, report)  # so that a refusal leaves no trace there
    with locked(target):
        results = _results_to_rank(source_path, target, report)
        if scheme_name:
            results = results.ranked_by(scheme_name)
        if target != source_folder:  # from there, inputs that have moved could no longer be found
            results = relocated(results, source_folder)
        evaluation = Evaluation.of(results)
        pictures = Pictures(results, ResumeCache(source_folder), may_save=target == source_folder)
        write_outputs(evaluation, target, pictures if report else None)
    return evaluation


def rank_table(
    table: PathLike,
    out: PathLike,
    scheme: str | None = None,
    lower_is_better: bool = False,
    report: bool = True,
) -> dict[str, Analysis]:
    """Ranks any table of one value per team and case, and returns the analysis of each task in it."""
    path = existing_path(table)
    target = output_folder(out)
    scheme_name = MEAN_THEN_RANK if scheme is None else checked_scheme(scheme)
    with_html = report and not missing_html_packages()
    boards = read_scoreboards(path, lower_is_better)
    with at_rest(target):
        check_table_outputs(target, path, boards, with_html)
    analyses = {task: analyse(board, scheme_name) for task, board in boards.items()}
    with locked(target):
        check_table_outputs(target, path, boards, with_html)  # a run may have ended there meanwhile
        write_table_outputs(path.name, analyses, target, with_html)
    return analyses


def decide(source: PathLike, case: str, action: Action, reason: str) -> Evaluation:
    """Records an organiser's decision in a results folder, and rewrites what derives from it.

    After an OutdatedFilesError the decision is stored. After any other it is not.
    """
    folder = results_folder(source)
    load_results(folder)  # so that no lock is left in a folder without results
    with locked(folder, must_be_sure=True):
        results = add_decision(load_results(folder), case, action, reason)
        check_outputs_of(results, folder, with_html=True)
        evaluation = Evaluation.of(results)
        try:
            write_outputs(evaluation, folder, Pictures(results, ResumeCache(folder)))
        except OutdatedFilesError as error:
            raise OutdatedFilesError(error.problem, folder, saved="The decision is stored.") from error
    return evaluation


def _results_to_rank(source: Path, target: Path, with_html: bool) -> Results:
    """With the decisions that were made in `target`. Raises if anything there would be lost."""
    results = load_results(source)
    earlier = results_if_any(target)
    if earlier:
        if not is_same_run(earlier, results):
            raise ChallengeEvalError(f"{target}: it holds another run's results. Choose another --out.")
        results = merge_decisions(results, earlier.decisions)
    check_outputs_of(results, target, with_html=with_html)
    return results

"""The calls that the command, the headless script, the panel and users' programs all make."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from .errors import ChallengeEvalError
from .evaluation import settling
from .evaluation.batch import Progress, run_plan
from .evaluation.case_job import Settings
from .evaluation.request import PathLike, Request, plan
from .evaluation.store import FOLDER_NAME, Store
from .io.listing import existing_path
from .metrics.backend import check_backend
from .protocols.loading import adjusted, load_protocol
from .protocols.protocol import Protocol
from .ranking.analysis import Analysis, analyse
from .ranking.long_table import read_scoreboards
from .ranking.schemes import DEFAULT_SCHEME
from .report.digest import Digest
from .report.outputs import missing_html_packages, write_outputs, write_table_outputs
from .results import FILE_NAME, Options, load_results


def evaluate(
    reference: PathLike,
    predictions: PathLike | Mapping[str, PathLike] | Sequence[tuple[str, PathLike]] = (),
    *,
    out: PathLike | None = None,
    protocol: PathLike | Protocol = "labels",
    metrics: Sequence[str] = (),
    structures: Sequence[str] = (),
    label_map: Mapping[str, str | int] | None = None,
    threshold: float | None = None,
    strict: bool = False,
    submissions: PathLike | None = None,
    second_observer: PathLike | None = None,
    images: PathLike | None = None,
    cases: PathLike | None = None,
    teams: PathLike | None = None,
    jobs: int = 1,
    backend: str = "auto",
    scheduler: str | None = None,
    report: bool = True,
    synthetic: bool = False,
    progress: Progress | None = None,
) -> Digest:
    """Scores one path, or a path for each team. The keywords are the options of `challenge-eval evaluate`.

    With `out`, it writes the results there and resumes from what that folder holds.
    """
    if isinstance(predictions, str | Path):
        predictions = [("", predictions)]
    named = list(predictions.items() if isinstance(predictions, Mapping) else predictions)
    rules = protocol if isinstance(protocol, Protocol) else load_protocol(protocol)
    rules = adjusted(rules, metrics, structures, label_map or {})
    options = Options(None if threshold is None else float(threshold), strict)
    folder = None if out is None else output_folder(out)
    store = Store(folder) if folder else None
    if not (scheduler and backend == "cupy"):  # there, it is the workers that need a GPU
        check_backend(backend)
    settings = Settings(rules, options, backend, store, pictures=bool(folder) and report)
    request = Request(reference, named, rules, options, submissions, second_observer, images, cases, teams)
    planned = plan(request, settings, folder)
    decisions = load_results(folder).decisions if folder and (folder / FILE_NAME).exists() else ()
    if folder:
        (folder / FOLDER_NAME).mkdir(parents=True, exist_ok=True)
    results = run_plan(planned, jobs, scheduler, decisions, progress)
    digest = Digest.of(replace(results, synthetic=synthetic))
    if folder and store:
        write_outputs(digest, folder, store.picture if report else None)
    return digest


def rank_results(
    source: PathLike, out: PathLike, scheme: str = DEFAULT_SCHEME, report: bool = True
) -> Digest:
    """Ranks saved results again. It needs no images."""
    folder = results_folder(source)
    digest = Digest.of(load_results(existing_path(source)), scheme)
    target = output_folder(out)
    if (target / FILE_NAME).exists() and load_results(target).cases != digest.results.cases:
        raise ChallengeEvalError(f"{target}: it holds another run's results. Choose another --out.")
    write_outputs(digest, target, Store(folder).picture if report else None)
    return digest


def rank_table(
    table: PathLike,
    out: PathLike,
    scheme: str = DEFAULT_SCHEME,
    lower_is_better: bool = False,
    report: bool = True,
) -> dict[str, Analysis]:
    path, target = existing_path(table), output_folder(out)
    if (target / FILE_NAME).exists() or path == target / "ranking.csv":
        raise ChallengeEvalError(
            f"{target}: ranking this table there would replace other files. Choose another --out."
        )
    analyses = {
        task: analyse(board, scheme) for task, board in read_scoreboards(path, lower_is_better).items()
    }
    write_table_outputs(path.name, analyses, target, report and not missing_html_packages())
    return analyses


def decide(source: PathLike, case: str, action: Literal["exclude", "keep"], reason: str) -> Digest:
    """Records an organiser's decision in a results folder, and rewrites what derives from it."""
    folder = results_folder(source)
    digest = Digest.of(settling.decide(load_results(folder), case, action, reason))
    write_outputs(digest, folder, Store(folder).picture)
    return digest


def results_folder(source: PathLike) -> Path:
    path = existing_path(source)
    return path if path.is_dir() else path.parent


def output_folder(out: PathLike) -> Path:
    folder = Path(out).expanduser().resolve()
    if not str(out).strip() or folder.is_file():
        raise ChallengeEvalError(f"{str(out) or 'An empty path'}: --out must name a folder.")
    return folder

"""Runs case jobs here, on several cores, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent import futures

from ..errors import ChallengeEvalError, MissingPackageError
from ..version import __version__
from .case_job import CaseJob, CaseOutcome, run_case
from .store import program_hash

_PAIRS_WORTH_A_PROCESS = 24  # starting one takes about as long as scoring these


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def outcomes(jobs: Sequence[CaseJob], count: int, scheduler: str | None) -> Iterator[CaseOutcome]:
    """In the order in which they finish."""
    if scheduler:
        return _on_cluster(jobs, scheduler)
    count = min(count, len(jobs), 61)  # the most that Windows can wait for
    return map(run_case, jobs) if count == 1 else _on_cores(jobs, count)


def _on_cores(jobs: Sequence[CaseJob], count: int) -> Iterator[CaseOutcome]:
    """This process is one of the workers, since it is ready while the others are still starting."""
    is_small = sum(len(job.predictions) for job in jobs) < count * _PAIRS_WORTH_A_PROCESS
    # A spawned process would run Slicer's script again, or start a second context on the GPU.
    is_all_here = is_small or "slicer" in sys.modules or jobs[0].settings.backend == "cupy"
    room_here = threading.Lock()
    context = multiprocessing.get_context("spawn")
    processes = None if is_all_here else futures.ProcessPoolExecutor(count - 1, context, _end_with_parent)
    threads = futures.ThreadPoolExecutor(count)

    def run(job: CaseJob) -> CaseOutcome:
        if processes is None:
            return run_case(job)
        if not room_here.acquire(blocking=False):
            return processes.submit(run_case, job).result()
        try:
            return run_case(job)
        finally:
            room_here.release()

    try:
        for future in futures.as_completed([threads.submit(run, job) for job in jobs]):
            yield future.result()
    except futures.BrokenExecutor:
        raise ChallengeEvalError(
            "A worker process was ended, most likely for lack of memory. Run the same command with fewer "
            "--jobs; it resumes where this one stopped."
        ) from None
    finally:
        threads.shutdown(cancel_futures=True)
        if processes:
            processes.shutdown(wait=False)


def _end_with_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: Sequence[CaseJob], address: str) -> Iterator[CaseOutcome]:
    try:
        import distributed
    except ImportError:
        raise MissingPackageError("--scheduler needs Dask. Install the 'dask' extra.") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ChallengeEvalError(f"{address}: no Dask scheduler answers there ({error}).") from None
    with client:
        submitted = [client.submit(_checked_run, _Sealed(job), program_hash(), pure=False) for job in jobs]
        for future in distributed.as_completed(submitted, loop=client.loop):
            try:
                yield future.result()
            except (distributed.KilledWorker, futures.CancelledError, ImportError, RuntimeError) as error:
                raise ChallengeEvalError(
                    f"The cluster could not finish ({error}). Check that its scheduler and workers have "
                    "ChallengeEval and enough memory, then run the same command to resume."
                ) from None


class _Sealed:
    """Keeps Dask from taking a job apart in search of futures."""

    def __init__(self, job: CaseJob) -> None:
        self.job = job


def _checked_run(sealed: _Sealed, expected_hash: str) -> CaseOutcome:
    """A worker that cannot see the files must stop the run, or teams would be charged for it."""
    job = sealed.job
    if program_hash() != expected_hash:
        raise ChallengeEvalError(
            f"A Dask worker has another build of ChallengeEval ({__version__}). Align them."
        )
    for source in job.sources:
        if not source.container.root.exists():
            raise ChallengeEvalError(
                f"{source.container.root}: a Dask worker cannot see it. Share this path."
            )
    return run_case(job)

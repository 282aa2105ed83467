"""Runs case jobs on a Dask cluster."""

import functools
from collections.abc import Iterator, Sequence
from concurrent import futures

from ..base.errors import ChallengeEvalError, MissingPackageError
from ..base.version import __version__
from .case_job import run_case
from .jobs import CaseJob, CaseOutcome
from .resume import program_hash
from .workers import Workers

_CONNECTING_SECONDS = 10


def cluster_workers(address: str) -> Workers:
    """The workers of the scheduler at that address. They must see the same files as this machine."""
    return functools.partial(_run_on_cluster, address=address)


def _run_on_cluster(jobs: Sequence[CaseJob], address: str) -> Iterator[CaseOutcome]:
    try:
        import distributed
    except ImportError:
        raise MissingPackageError("--scheduler needs Dask. Install the 'dask' extra.") from None
    try:
        client = distributed.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ChallengeEvalError(f"{address}: no Dask scheduler answers there ({error}).") from None
    with client:
        submitted = [client.submit(_run_checked, _Sealed(job), program_hash(), pure=False) for job in jobs]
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


def _run_checked(sealed: _Sealed, expected_hash: str) -> CaseOutcome:
    """Runs on a worker. One that cannot see the files must stop the run, or teams would be charged for it."""
    if program_hash() != expected_hash:
        message = f"A Dask worker has another build of ChallengeEval ({__version__}). Align them."
        raise ChallengeEvalError(message)
    for source in sealed.job.case.sources:
        if not source.tree.root.exists():
            raise ChallengeEvalError(f"{source.tree.root}: a Dask worker cannot see it. Share this path.")
    return run_case(sealed.job)

"""Runs case jobs on a Dask cluster."""

import functools
import os
import queue
import socket
import ssl
from collections.abc import Iterator, Sequence
from concurrent import futures
from typing import Any

from ..base.errors import HostError, MissingPackageError
from ..base.version import __version__
from .case_job import run_case
from .jobs import CaseJob, CaseOutcome, LostCase
from .resume import program_hash
from .workers import Workers

_CONNECTING_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 20


def cluster_workers(address: str) -> Workers:
    """The workers of the scheduler at that address. They must see the same files as this machine."""
    return functools.partial(_run_on_cluster, address=address)


def _run_on_cluster(jobs: Sequence[CaseJob], address: str) -> Iterator[CaseOutcome | LostCase]:
    try:
        import distributed
    except ImportError:
        raise MissingPackageError("--scheduler needs Dask. Install the 'dask' extra.") from None
    with _connect(address) as client:
        if any(job.rules.backend == "cupy" for job in jobs):
            _refuse_shared_gpus(client)
        cases = {}
        finished: queue.SimpleQueue[distributed.Future] = queue.SimpleQueue()
        for job in jobs:
            future = client.submit(_run_checked, _Sealed(job), program_hash(), pure=False)
            cases[future] = job.case.id
            future.add_done_callback(finished.put)
        for _ in jobs:
            future = _next_finished(finished, client, address)
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield LostCase(cases[future])
            except (futures.CancelledError, ImportError, RuntimeError) as error:
                raise HostError(
                    f"The cluster could not finish ({error}). Check that its scheduler and workers have "
                    "ChallengeEval and enough memory, then run the same command to resume."
                ) from None


def _connect(address: str) -> Any:
    import distributed

    try:
        return distributed.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (TypeError, ssl.SSLError, distributed.comm.core.FatalCommClosedError):  # as Dask tells of it
        raise HostError(
            f"{address}: there are no certificates that this scheduler accepts. Name them in Dask's "
            "configuration, under distributed.comm.tls."
        ) from None
    except (OSError, ValueError) as error:
        raise HostError(f"{address}: no Dask scheduler answers there ({error}).") from None


def _refuse_shared_gpus(client: Any) -> None:
    """Each process would keep a context and a pool of memory on it, and they would take turns anyway."""
    owners: dict[tuple[str, str], str] = {}
    for worker, gpu in sorted(client.run(_gpu_of_this_process).items()):
        if owners.setdefault(gpu, worker) != worker:
            raise HostError(
                f"The workers {owners[gpu]} and {worker} would share a GPU. For --backend cupy, start one "
                "worker process for each GPU, and name its GPU in CUDA_VISIBLE_DEVICES."
            )


def _gpu_of_this_process() -> tuple[str, str]:
    """Its machine, and the first GPU that it sees."""
    return socket.gethostname(), os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]


def _next_finished(finished: "queue.SimpleQueue[Any]", client: Any, address: str) -> Any:
    """Waits for as long as the cluster has a worker, and for a while if it has none."""
    idle_seconds = 0
    while idle_seconds < _SECONDS_WITHOUT_WORKERS:
        try:
            return finished.get(timeout=1)
        except queue.Empty:
            idle_seconds = 0 if client.nthreads() else idle_seconds + 1
    raise HostError(
        f"{address}: the cluster has had no workers for {idle_seconds} s. Start at least one, then run the "
        "same command to resume."
    )


class _Sealed:
    """Keeps Dask from taking a job apart in search of futures."""

    def __init__(self, job: CaseJob) -> None:
        self.job = job


def _run_checked(sealed: _Sealed, expected_hash: str) -> CaseOutcome:
    """Runs on a worker. One that cannot see the files must stop the run, or teams would be charged for it."""
    if program_hash() != expected_hash:
        message = f"A Dask worker has another build of ChallengeEval ({__version__}). Align them."
        raise HostError(message)
    for source in sealed.job.case.sources:
        if not source.tree.root.exists():
            raise HostError(f"{source.tree.root}: a Dask worker cannot see it. Share this path.")
    return run_case(sealed.job)

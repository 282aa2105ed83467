"""The ways to run case jobs on this machine: one by one, in threads, or in processes."""

import functools
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures

from ..base.errors import ChallengeEvalError
from .case_job import run_case
from .jobs import CaseJob, CaseOutcome

# Runs the jobs, and yields their outcomes in any order.
Workers = Callable[[Sequence[CaseJob]], Iterator[CaseOutcome]]

_PAIRS_WORTH_A_PROCESS = 24  # starting one takes about as long as scoring these
_MOST_WORKERS = 61  # that Windows can wait for


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def local_workers(count: int) -> Workers:
    """Up to `count` cases at once, by whichever way suits the jobs."""
    if count < 1:
        raise ChallengeEvalError(f"--jobs must be 1 or more, not {count}.")
    return functools.partial(_run_locally, most_at_once=min(count, _MOST_WORKERS))


def _run_locally(jobs: Sequence[CaseJob], most_at_once: int) -> Iterator[CaseOutcome]:
    count = min(most_at_once, len(jobs))
    if count <= 1:
        return map(run_case, jobs)
    rules = jobs[0].rules
    is_small = rules.pair_count < count * _PAIRS_WORTH_A_PROCESS
    # A spawned process would run Slicer's script again, or start a second context on the GPU.
    if is_small or "slicer" in sys.modules or rules.backend == "cupy":
        return _run_in_threads(jobs, count)
    return _run_in_processes(jobs, count)


def _run_in_threads(jobs: Sequence[CaseJob], count: int) -> Iterator[CaseOutcome]:
    pool = futures.ThreadPoolExecutor(count)
    try:
        submitted = [pool.submit(run_case, job) for job in jobs]
        for future in futures.as_completed(submitted):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _run_in_processes(jobs: Sequence[CaseJob], count: int) -> Iterator[CaseOutcome]:
    """A thread of this process is one of the workers, since it is ready while the others are still starting.

    A job is handed out only once a worker is free. Jobs that wait in a process pool cannot all be taken back
    on Ctrl-C, and in Python 3.11 a cancelled one makes the pool hang if a worker is killed.
    """
    spawning = multiprocessing.get_context("spawn")
    processes = futures.ProcessPoolExecutor(count - 1, mp_context=spawning, initializer=_end_with_parent)
    thread = futures.ThreadPoolExecutor(1)
    free_workers: list[futures.Executor] = [processes] * (count - 1)
    free_workers.append(thread)
    waiting = deque(jobs)
    running: dict[futures.Future[CaseOutcome], futures.Executor] = {}
    try:
        while waiting or running:
            while waiting and free_workers:
                worker = free_workers.pop()
                running[worker.submit(run_case, waiting.popleft())] = worker
            finished = next(futures.as_completed(running))
            free_workers.append(running.pop(finished))
            yield finished.result()
    except futures.BrokenExecutor:
        raise ChallengeEvalError(
            "A worker process was ended, most likely for lack of memory. Run the same command with fewer "
            "--jobs; it resumes where this one stopped."
        ) from None
    finally:
        futures.wait(running)  # so that nothing writes to the cache once the run has ended
        thread.shutdown()
        processes.shutdown(wait=False)


def _end_with_parent() -> None:
    """Runs in each new worker process, so that none outlives a run that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C

    def watch() -> None:
        parent = multiprocessing.parent_process()
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

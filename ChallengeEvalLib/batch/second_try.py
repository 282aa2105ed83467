"""Tries a case once more, with nothing else running, after this program failed on it or its worker ended."""

from dataclasses import replace

from ..base.crashes import PROCESS_ENDED, crash_of_pair, is_lack_of_memory
from ..base.errors import HostError
from ..cases.case import REFERENCE
from .case_job import run_case
from .jobs import CaseJob, CaseOutcome
from .own_process import Ended, run_in_own_process


def try_again(job: CaseJob, *, was_lost: bool) -> CaseOutcome:
    """A pair that fails again is invalid. Raises HostError if even a sound prediction would have failed."""
    job = replace(job, rules=replace(job.rules, backend=_backend_here(job)))
    outcome = _run_without_fatal_masks(job) if was_lost else run_case(job)
    if not any(map(is_lack_of_memory, outcome.crashes)):
        return outcome
    if outcome.is_excluded or not _has_room_for_a_sound_mask(job):
        raise _lack_of_memory(job)
    return outcome


def _backend_here(job: CaseJob) -> str:
    """The GPU belongs to the process of the first try, which may be on a cluster."""
    return "cpu" if job.rules.backend == "cupy" else job.rules.backend


def _run_without_fatal_masks(job: CaseJob) -> CaseOutcome:
    """Gives up on each mask that ends the process, and starts again. The cache has the pairs before it."""
    masks = job.case.predictions | job.case.other_references | job.case.readers
    while isinstance(result := run_in_own_process(job), Ended):
        name = result.in_hand
        if not name or name in job.given_up:
            raise _lack_of_memory(job)
        crash = crash_of_pair(masks[name].name, PROCESS_ENDED)
        job = replace(job, given_up=job.given_up | {name: crash})
    return result


def _has_room_for_a_sound_mask(job: CaseJob) -> bool:
    """Scores the reference against itself."""
    reference = job.case.reference or next(mask for mask in job.case.readers.values() if mask.sources)
    case = replace(
        job.case, references={REFERENCE: reference, "itself": reference}, readers={}, predictions={}
    )
    result = run_in_own_process(CaseJob(case=case, rules=job.rules))
    return isinstance(result, CaseOutcome) and not result.crashes


def _lack_of_memory(job: CaseJob) -> HostError:
    return HostError(
        f"Case {job.case.id} cannot be scored here even by itself, most likely for lack of memory. Free "
        "some, or use a larger machine; the same command resumes where this one stopped."
    )

"""Scores teams x cases, and gathers the record."""

from collections.abc import Callable
from dataclasses import replace

from ..errors import ChallengeEvalError
from ..findings import Code
from ..labelling.matching import folded
from ..results import OBSERVER, Decision, Results
from .case_job import CaseOutcome
from .request import Plan
from .settling import settled
from .workers import outcomes

# Cases done, cases in all, and the outcome of the latest.
Progress = Callable[[int, int, CaseOutcome], None]


def run_plan(
    plan: Plan,
    jobs: int = 1,
    scheduler: str | None = None,
    decisions: tuple[Decision, ...] = (),
    progress: Progress | None = None,
) -> Results:
    if jobs < 1:
        raise ChallengeEvalError(f"--jobs must be 1 or more, not {jobs}.")
    by_case = {}
    for outcome in outcomes(plan.jobs, jobs, scheduler):
        by_case[outcome.record.case] = outcome
        if progress:
            progress(len(by_case), len(plan.jobs), outcome)
    done = [by_case[job.case] for job in plan.jobs]
    settings = plan.jobs[0].settings
    pairs = {(pair.team, pair.case): pair for outcome in done for pair in outcome.pairs}
    known = {folded(title) for outcome in done for title in outcome.titles}
    wanted = [str(name) for name in settings.protocol.regions.structures]
    unknown = [name for name in wanted if folded(name) not in known and not name.isdecimal()]
    message = (
        f"No reference has the structure {', '.join(unknown)}. They have {', '.join(sorted(known)):.400}."
    )
    results = Results(
        backend="+".join(sorted({name for outcome in done for name in outcome.backends})) or "cpu",
        protocol=settings.protocol,
        options=settings.options,
        teams=plan.teams,
        cases=tuple(replace(one.record, details=plan.case_details.get(one.record.case, {})) for one in done),
        pairs=tuple(pairs[team.team, job.case] for team in plan.teams for job in plan.jobs),
        observer=tuple(pairs[OBSERVER, job.case] for job in plan.jobs if OBSERVER in job.predictions),
        findings=plan.findings + ((Code.STRUCTURE_UNKNOWN.finding(message),) if unknown and known else ()),
        decisions=decisions,
    )
    return settled(results)

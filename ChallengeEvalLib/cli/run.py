"""Run entrants' containers on each case, confined, into a folder for 'evaluate --submissions'."""

import argparse
import math
import shlex
import signal

from ..base.errors import ChallengeEvalError
from .options import add_out, add_protocol


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_protocol(parser)
    add(
        "--images",
        required=True,
        metavar="DIR",
        help="references may lie among them; entrants never see those",
    )
    add("--entrant", required=True, action="append", metavar="TEAM=IMAGE", help="may be repeated")
    add_out(parser)
    add("--command", type=shlex.split, default=[], metavar="TEXT", help="to run in place of the image's own")
    add("--engine", choices=("docker", "podman"), help="default: the first that answers")
    add("--retry", action="store_true", help="run failed cases again, though nothing has changed")
    add = parser.add_argument_group("limits").add_argument
    add(
        "--time-limit",
        type=_positive,
        default=3600,
        metavar="SECONDS",
        help="for one case (default: %(default)s)",
    )
    add(
        "--total-time-limit",
        type=_positive,
        metavar="SECONDS",
        help="for all of a team's cases (default: the protocol's)",
    )
    add("--memory", type=_positive, default=16384, metavar="MB", help="default: %(default)s")
    add(
        "--processes",
        type=_positive,
        default=1024,
        metavar="N",
        help="threads count too (default: %(default)s)",
    )
    add("--output-limit", type=_positive, default=2048, metavar="MB", help="default: %(default)s")
    add("--gpu", action="store_true", help="give access to the NVIDIA GPUs")
    add = parser.add_argument_group("verification").add_argument
    add(
        "--verify",
        action="store_true",
        help="run only the first case, and pack its output and log for the team",
    )
    add("--expected", metavar="FILE", help="verify, and compare with the output that the team expects")
    add("--threshold", type=float, metavar="T", help="for that comparison, if the outputs are soft maps")


def run(options: argparse.Namespace) -> int:
    from ..base.files import existing_path, output_folder
    from ..containers.engine import Confinement, Engine
    from ..containers.running import Run, RunOptions, cases_to_run, prediction_of, run_entrants
    from ..containers.verification import agreement, pack_for_team
    from ..protocols.loading import load_protocol
    from .printing import say

    def report(run: Run) -> None:
        say(f"{run.team} {run.case}: {run.status} in {run.seconds:.1f} s{f'; {run.cause}' * bool(run.cause)}")

    entrants, out, protocol = (
        _entrants(options.entrant),
        output_folder(options.out),
        load_protocol(options.protocol),
    )
    expected = options.expected and existing_path(options.expected)
    if expected and (len(entrants) > 1 or expected.is_dir()):
        raise ChallengeEvalError("--expected is one team's output file, so give one --entrant.")
    cases = cases_to_run(existing_path(options.images), protocol)[: 1 if options.verify or expected else None]
    memory_mb, processes, output_mb = map(
        math.ceil, (options.memory, options.processes, options.output_limit)
    )
    confinement = Confinement(memory_mb, processes, output_mb, options.gpu)
    terms = RunOptions(
        protocol, options.command, confinement, options.time_limit, options.total_time_limit, options.retry
    )
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the container is removed
    try:
        runs = run_entrants(entrants, cases, terms, Engine(options.engine), out, report)
    finally:
        signal.signal(signal.SIGTERM, earlier)
    for one in runs if options.verify or expected else ():
        say(f"For {one.team}: {pack_for_team(one, out)}")
    if expected and (prediction := prediction_of(runs[0].team, runs[0].case, out)):
        dice = agreement(prediction, expected, cases[0], options.threshold)
        say(
            "The output equals the expected one."
            if dice == 1
            else f"The output differs from the expected one: Dice {dice:.6f}."
        )
        return int(dice != 1)
    say(f"Wrote {out / 'runs.csv'}")
    return int(any(one.status != "ok" for one in runs))


def _positive(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise argparse.ArgumentTypeError("it must be above 0")
    return float(text)


def _entrants(given: list[str]) -> dict[str, str]:
    pairs = [(team.strip(), image.strip()) for team, _, image in (text.rpartition("=") for text in given)]
    if not all(map(all, pairs)) or len({team.casefold() for team, _ in pairs}) < len(pairs):
        raise ChallengeEvalError("Each --entrant must read TEAM=IMAGE, and name another team.")
    return dict(pairs)

"""What a command prints about an evaluation or a ranking, once it has finished."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..analysis.means import Basis, Mean
from ..analysis.ranking import Analysis
from ..analysis.samples import OVERALL, SampleName
from ..base.findings import Code, Finding
from ..base.names import counted
from ..protocols.protocol import Protocol
from ..report.file_names import REPORT
from ..report.numbers import Column, headline_columns, rank_range, ranked_columns, recorded_columns, tally
from ..report.outputs import missing_html_packages
from ..report.shortening import LONGEST_MESSAGE, listed_regions, shortened
from ..results.acceptance import check_region
from ..results.record import PairResult, Results
from ..results.wording import error_in_words
from .lesion_summary import print_lesions
from .printing import print_findings, print_table, say, warn
from .reader_summary import print_reader_differences
from .structure_summary import print_failed_limits, print_passes, print_structures

_MANY_MISSING = 1 / 4  # of the cases; one fold of five lacks far more
_PLAIN_CASE_LIST = re.compile(r"\w[\w.,+-]{0,4000}")  # which can be pasted into any shell


def print_evaluation(evaluation: Evaluation, *, with_findings: bool) -> None:
    """Prints the leaderboard, or a single team's means, and then accounts for every pair."""
    results = evaluation.results
    is_single_pair = len(results.pairs) == 1 and results.pairs[0].status == "ok"
    if is_single_pair:
        _print_regions(results.pairs[0], results.protocol)
    if evaluation.analysis.standings:
        if len(results.teams) > 1:
            print_leaderboard(evaluation.analysis, ranked_columns(results.protocol))
        if len(results.counted_cases()) > 1:
            print_structures(evaluation)
        if len(results.teams) == 1:
            _print_means(evaluation)
        if not is_single_pair:
            print_passes(evaluation)
        _print_false_alarms(evaluation)
        print_lesions(evaluation.lesions)
        print_reader_differences(evaluation)
        _print_cautions(evaluation.cautions)
    if with_findings:
        print_findings(_findings_to_print(results))
    _print_accounts(evaluation)


def print_advice_on_missing(results: Results) -> None:
    """Where no team has a file for many cases, the predictions may be one fold's, or be named otherwise."""
    predicted = {pair.case for pair in results.measured_pairs().values() if pair.status != "missing"}
    case_ids = [case.case for case in results.cases if case.case in predicted]
    missing_count = len(results.cases) - len(case_ids)
    if not case_ids:
        say("No file was paired. --dry-run shows which is what, and writes a table to correct for --files.")
    elif missing_count >= _MANY_MISSING * len(results.cases):
        listed = ",".join(case_ids)
        if not _PLAIN_CASE_LIST.fullmatch(listed):
            listed = "CASE,CASE,..."
        say(
            f"{missing_count} of {len(results.cases)} cases have no prediction, and count as failures. "
            f"If they were not meant to be predicted, as with one fold, give --only {listed}"
        )


def print_leaderboard(analysis: Analysis, columns: Sequence[Column]) -> None:
    has_intervals = analysis.drawn_ranks is not None
    headings = ["Rank", "Team"]
    for column in columns:
        headings += [column.heading, "n"]
    if has_intervals:
        headings.append("Rank, 95 %")
    rows = [headings]
    for standing in analysis.standings:
        row = [str(standing.rank), standing.team]
        for column in columns:
            basis = standing.bases[column.key]
            row += [column.text(basis.value), str(basis.count)]
        if has_intervals:
            row.append(rank_range(standing.rank_interval))
        rows.append(row)
    print_table(rows, left_aligned={headings.index("Team")})
    _print_penalties(analysis, columns)


def _print_penalties(analysis: Analysis, columns: Sequence[Column]) -> None:
    rows = []
    for standing in analysis.standings:
        for column in columns:
            basis = standing.bases[column.key]
            if basis.penalties:
                without = column.text(basis.value_without_penalties)
                rows.append([standing.team, column.heading, str(basis.penalties), without])
    if rows:
        print_table([["Team", "Value", "Penalties", "Without them"], *rows], left_aligned={0, 1})


def print_written(out: Path, *, wanted_html: bool) -> None:
    """Names the report, or else the folder, and says why if a wanted report could not be written."""
    written = out
    if wanted_html:
        missing = missing_html_packages()
        if missing:
            warn(f"no HTML was written, as it needs {' and '.join(missing)}. Install with pip.")
        else:
            written = out / REPORT
    say(f"Wrote {written}")


def _print_regions(pair: PairResult, protocol: Protocol) -> None:
    columns = recorded_columns(protocol)
    headings = ["Region"]
    for column in columns:
        headings.append(column.heading)
    headings.append("Worst error")
    rows = [headings]
    listed = listed_regions(pair.regions)
    for region in listed:
        acceptance = check_region(region, protocol)
        row = [shortened(region.region)]
        for column in columns:
            row.append(column.judged_text(region, acceptance))
        row.append(error_in_words(region))
        rows.append(row)
    print_table(rows, left_aligned={0, len(headings) - 1})
    if len(listed) < len(pair.regions):
        say(f"regions.csv has {counted(len(pair.regions) - len(listed), 'more spurious region')}.")
    print_failed_limits(pair, listed, protocol)


def _print_means(evaluation: Evaluation) -> None:
    [team] = evaluation.teams
    for column in headline_columns(evaluation.results.protocol):
        mean = evaluation.means.get(SampleName(team, OVERALL, column.key))
        if mean:
            say(_mean_in_words(mean, column))


def _mean_in_words(mean: Mean, column: Column) -> str:
    words = f"{column.heading}: {column.text(mean.value)}"
    if mean.interval:
        words += f" (95 %: {column.interval_text(mean.interval)})"
    words += f", {_basis_in_words(mean, column)}"
    if mean.failures:
        words += f", without {mean.failures} failed"
    return words


def _basis_in_words(basis: Basis, column: Column) -> str:
    if basis.penalties:
        return f"n = {basis.count} ({column.penalties_text(basis)})"
    return f"n = {basis.count}"


def _print_false_alarms(evaluation: Evaluation) -> None:
    """Where references are empty: the means over the other cases, and the false alarms in these."""
    teams = [team for team in evaluation.teams if (team, OVERALL) in evaluation.false_alarms]
    protocol = evaluation.results.protocol
    columns = headline_columns(protocol)
    if len(evaluation.teams) > 1:
        columns = [column for column in columns if column.key in protocol.ranking.by]
    for team in teams:
        alarms = evaluation.false_alarms[team, OVERALL]
        cases = counted(alarms.cases, "case")
        say(f"{team}: false alarms in {alarms.count} of {cases} with an empty reference.")
        for column in columns:
            present = evaluation.means.get(SampleName(team, OVERALL, column.key), Mean()).where_present
            if present.count:
                value = f"{column.text(present.value)}, {_basis_in_words(present, column)}"
                say(f"  {column.heading} where the reference has the structure: {value}")


def _print_cautions(cautions: Sequence[str]) -> None:
    for caution in cautions:
        warn(caution)


def _findings_to_print(results: Results) -> list[Finding]:
    """Warnings, errors and how files were paired, each with any team and case in front of its message."""
    findings = []
    for team, case, finding in results.all_findings():
        if finding.severity == "note" and finding.code != Code.PAIRED_BY_PATTERN.key:
            continue
        place = _place(team, case)
        message = shortened(finding.message, LONGEST_MESSAGE)
        findings.append(replace(finding, message=f"{place}: {message}" if place else message))
    return findings


def _place(team: str, case: str) -> str:
    """Either may be empty. A single file's team is its own name, which often repeats the case."""
    if not team or team == case:
        return case
    if not case:
        return team
    return f"{team}/{case}"


def _print_accounts(evaluation: Evaluation) -> None:
    results = evaluation.results
    used_several_backends = "+" in results.backend
    if used_several_backends:
        say("Some regions were measured on the CPU, since the GPU failed or lacked the memory.")
    excluded_cases = sorted(results.dropped_cases())
    if excluded_cases:
        say(f"Excluded by a recorded decision: {', '.join(excluded_cases)}.")
    if results.left_out:
        say(f"Left out by --only: {counted(len(results.left_out), 'case')}.")
    outliers = counted(len(evaluation.outliers), "outlier")
    say(f"{tally(results)}. {outliers}.")

"""What the commands print."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..analysis.ranking import Analysis
from ..analysis.samples import OVERALL, SampleName
from ..base.findings import Finding
from ..base.names import counted
from ..report.numbers import Column, column, headline_column, rank_range, ranked_columns, tally
from ..report.outputs import missing_html_packages
from ..results.wording import error_in_words

_MOST_PER_CODE = 3


def say(text: str = "") -> None:
    """Names from a stranger's ZIP must not be able to steer the terminal."""
    print("".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text), flush=True)


def print_table(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> None:
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            c.ljust(w) if i in left else c.rjust(w) for i, (c, w) in enumerate(zip(row, widths, strict=True))
        ]
        say("  ".join(cells).rstrip())
    say()


def print_standings(analysis: Analysis, columns: Sequence[Column]) -> None:
    rows = [["Rank", "Team", *(c.heading for c in columns), "Rank, 95 %"]]
    for one in analysis.standings:
        values = [c.text(one.aggregates[c.key]) for c in columns]
        rows.append([str(one.rank), one.team, *values, rank_range(one.rank_interval)])
    print_table(rows if analysis.drawn_ranks is not None else [row[:-1] for row in rows], left=(1,))
    for warning in analysis.warnings:
        say(f"warning: {warning}")


def print_findings(
    findings: Sequence[tuple[str, Finding]], most_per_code: int | None = _MOST_PER_CODE
) -> None:
    seen: Counter[str] = Counter()
    for place, finding in sorted(findings, key=lambda item: item[1].severity):
        seen[finding.code] += 1
        if most_per_code is None or seen[finding.code] <= most_per_code:
            say(f"{finding.severity} [{finding.code}] {f'{place}: ' * bool(place)}{finding.message}")
    for code, count in seen.items():
        if most_per_code is not None and count > most_per_code:
            say(f"... and {count - most_per_code} more [{code}] in findings.csv")


def print_evaluation(
    evaluation: Evaluation, out: Path, wanted_html: bool, with_findings: bool = True
) -> None:
    results, protocol = evaluation.results, evaluation.results.protocol
    if len(results.pairs) == 1 and results.pairs[0].status == "ok":
        columns = [column(key) for key in protocol.recorded_metrics]
        rows = [
            [r.region, *(c.text(r.values[c.key]) for c in columns), error_in_words(r)]
            for r in results.pairs[0].regions
        ]
        print_table([["Region", *(c.heading for c in columns), "Worst error"], *rows], (0, len(columns) + 1))
    if len(results.teams) > 1 and evaluation.analysis.standings:
        print_standings(evaluation.analysis, ranked_columns(protocol))
    elif evaluation.analysis.standings:
        for key in ["score"] * bool(protocol.score) + list(protocol.metrics):
            if mean := evaluation.means.get(SampleName(results.teams[0].team, OVERALL, key)):
                shown = headline_column(key, protocol)
                bounds = f" (95 %: {shown.range(mean.interval)})" * bool(mean.interval)
                failures = f", without {mean.failures} failed" * bool(mean.failures)
                say(f"{shown.heading}: {shown.text(mean.value)}{bounds}{failures}")
        for warning in evaluation.analysis.warnings:
            say(f"warning: {warning}")
    if with_findings:
        print_findings(
            [
                ("/".join(dict.fromkeys(filter(None, (t, c)))), f)
                for t, c, f in results.all_findings()
                if f.severity != "note"
            ]
        )
    if "+" in results.backend:
        say("Some regions were measured on the CPU, being too small for the GPU or too large for its memory.")
    if dropped := sorted({pair.case for pair in results.set_aside}):
        say(f"Excluded by a recorded decision: {', '.join(dropped)}.")
    say(f"{tally(results)}. {counted(len(evaluation.outliers), 'outlier')}.")
    print_written(out, wanted_html)


def print_written(out: Path, wanted_html: bool) -> None:
    missing = missing_html_packages() if wanted_html else []
    if missing:
        say(f"warning: no HTML was written, as it needs {' and '.join(missing)}. Install with pip.")
    say(f"Wrote {out / 'report.html' if wanted_html and not missing else out}")

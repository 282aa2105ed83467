"""How values are titled and rounded for people. Files for programs keep full precision."""

from dataclasses import dataclass

from ..metrics.catalogue import METRICS
from ..protocols.protocol import SCORE, Protocol
from ..ranking.bootstrap import Interval
from ..results import Results

_DECIMALS = {"": 3, "%": 1, "mm": 2, "mL": 1}


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    unit: str = ""
    decimals: int = 3
    factor: float = 1.0
    higher_is_better: bool = True

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def text(self, value: float | None) -> str:
        return "–" if value is None else f"{value * self.factor:z.{self.decimals}f}"

    def range(self, interval: Interval | None) -> str:
        return "" if interval is None else f"{self.text(interval[0])} to {self.text(interval[1])}"


def column(key: str) -> Column:
    if key == SCORE:
        return Column(key, "Score", decimals=2)
    metric = METRICS[key]
    return Column(key, metric.title, metric.unit, _DECIMALS[metric.unit], 1.0, metric.higher_is_better)


def headline_column(key: str, protocol: Protocol) -> Column:
    """The mean of a metric, under the challenge's own name for it."""
    plain, headline = column(key), protocol.display.headlines.get(key)
    if headline is None:
        return plain
    unit, factor = ("%", 100.0) if headline.percent else (plain.unit, 1.0)
    return Column(key, headline.title, unit, 2, factor, plain.higher_is_better)


def rank_range(interval: Interval | None) -> str:
    return "" if interval is None else "–".join(dict.fromkeys(f"{rank:g}" for rank in interval))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def tally(results: Results) -> str:
    """Shows that every pair is accounted for."""
    counts = results.counts
    return (
        f"{counted(len(results.teams), 'team')} x {counted(len(results.cases), 'case')} = "
        f"{len(results.pairs)}: {counts['ok']} scored, {counts['missing']} missing, "
        f"{counts['invalid']} invalid, {counts['excluded']} excluded"
    )

"""How values are titled and rounded for people. Files for programs keep full precision."""

from dataclasses import dataclass, replace

from ..analysis.bootstrap import Interval
from ..analysis.schemes import SCHEMES
from ..base.names import counted
from ..metrics.catalogue import METRICS
from ..protocols.protocol import MEAN_THEN_RANK, SCORE, Protocol, SchemeName
from ..results.record import Results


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
    return Column(key, metric.title, metric.unit, metric.decimals, 1.0, bool(metric.higher_is_better))


def headline_column(key: str, protocol: Protocol) -> Column:
    """The mean of a metric, under the challenge's own name for it."""
    plain, headline = column(key), protocol.display.headlines.get(key)
    if headline is None:
        return plain
    unit, factor = ("%", 100.0) if headline.percent else (plain.unit, 1.0)
    return Column(key, headline.title, unit, 2, factor, plain.higher_is_better)


def ranked_columns(protocol: Protocol) -> list[Column]:
    """The aggregates that teams are ranked on, under the protocol's scheme."""
    if protocol.ranking.scheme == MEAN_THEN_RANK:
        return [headline_column(key, protocol) for key in protocol.ranking.by]
    return [aggregate_column(column(key), protocol.ranking.scheme) for key in protocol.ranking.by]


def aggregate_column(plain: Column, scheme_name: SchemeName) -> Column:
    """Under most schemes the aggregate is not a value of the metric, and is titled accordingly."""
    if scheme_name == MEAN_THEN_RANK:
        return plain
    scheme = SCHEMES[scheme_name]
    title = f"{plain.title}, {scheme.aggregate_title}"
    is_in_the_metrics_unit = scheme.sign is None
    if is_in_the_metrics_unit:
        return replace(plain, title=title)
    return Column(plain.key, title, decimals=2)


def rank_range(interval: Interval | None) -> str:
    return "" if interval is None else "–".join(dict.fromkeys(f"{rank:g}" for rank in interval))


def tally(results: Results) -> str:
    """Shows that every pair is accounted for."""
    counts = results.counts
    return (
        f"{counted(len(results.teams), 'team')} x {counted(len(results.cases), 'case')} = "
        f"{len(results.pairs)}: {counts['ok']} scored, {counts['missing']} missing, "
        f"{counts['invalid']} invalid, {counts['excluded']} excluded"
    )

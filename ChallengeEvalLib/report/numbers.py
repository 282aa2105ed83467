"""How values are titled and rounded for people. Files for programs keep full precision."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..analysis.bootstrap import Interval
from ..analysis.evaluation import Evaluation
from ..analysis.means import Basis
from ..analysis.ranking import Analysis
from ..analysis.samples import OVERALL
from ..analysis.schemes import SCHEMES
from ..base.display import rounded
from ..base.names import counted
from ..metrics.catalogue import METRICS, PENALTY
from ..protocols.protocol import MEAN_RANK, MEAN_THEN_RANK, SCORE, TIE_BREAK, Protocol, SchemeName, TieBreak
from ..results.acceptance import Acceptance
from ..results.record import RegionResult, Results

_HEADLINE_DECIMALS = 2
_RANK_AND_SHARE_DECIMALS = 2
_TABLE_DECIMALS = 4  # for a user's own table, whose unit is unknown


@dataclass(frozen=True, kw_only=True)
class Column:
    """How one quantity is shown, in a table or a plot."""

    key: str
    title: str
    unit: str = ""
    decimals: int
    factor: float = 1.0  # from the recorded value to the shown one
    higher_is_better: bool | None = True  # none where neither direction is
    failure: float | None = None  # the recorded value of a missing file, if it is the same in every case

    @property
    def heading(self) -> str:
        """The title with its unit, as in "HD95 (mm)"."""
        if self.unit:
            return f"{self.title} ({self.unit})"
        return self.title

    def text(self, value: float | None) -> str:
        """A recorded value as it is shown, without its unit. None gives a dash."""
        scaled = None if value is None else value * self.factor
        return rounded(scaled, self.decimals)

    def text_with_unit(self, value: float | None) -> str:
        """As in "3.20 mm", which no line break parts."""
        if value is None or not self.unit:
            return self.text(value)
        return f"{self.text(value)}\N{NO-BREAK SPACE}{self.unit}"

    def judged_text(self, region: RegionResult, acceptance: Acceptance) -> str:
        """A region's value, with any further decimals that show on which side of its limit it lies."""
        value = region.values[self.key]
        check = acceptance.checks.get(self.key)
        if check is None or value is None:
            return self.text(value)
        return replace(self, decimals=check.limit.telling_decimals(value, self.decimals)).text(value)

    def interval_text(self, interval: Interval | None) -> str:
        """An interval as in "0.81 to 0.87". None gives no text."""
        if interval is None:
            return ""
        low, high = interval
        return f"{self.text(low)} to {self.text(high)}"

    def penalties_text(self, basis: Basis) -> str:
        """As in "1 penalty; 2.98 without". No penalties give no text."""
        if not basis.penalties:
            return ""
        penalties = "1 penalty" if basis.penalties == 1 else f"{basis.penalties} penalties"
        if basis.value_without_penalties is None:
            return penalties
        return f"{penalties}; {self.text(basis.value_without_penalties)} without"


SCORE_COLUMN = Column(key=SCORE, title="Score", decimals=2)
_MEAN_RANK_COLUMN = Column(key=MEAN_RANK, title="Mean rank", decimals=3, higher_is_better=False)


def column(key: str) -> Column:
    """The column of a metric, as the catalogue describes it, of the score, or of a case's mean rank."""
    if key == MEAN_RANK:
        return _MEAN_RANK_COLUMN
    if key == SCORE:
        return SCORE_COLUMN
    metric = METRICS[key]
    return Column(
        key=key,
        title=metric.title,
        unit=metric.unit,
        decimals=metric.decimals,
        higher_is_better=metric.higher_is_better,
        failure=None if metric.failure == PENALTY else metric.failure,
    )


def mean_column(key: str) -> Column:
    """The column of its mean over cases."""
    plain = column(key)
    if key in METRICS and METRICS[key].is_count:
        return replace(plain, title=f"{plain.title} per case")
    return plain


def definition(shown: Column) -> str:
    """What a metric's or the score's column holds, also under a challenge's own name for it."""
    if shown.key == SCORE:
        return "the metrics on one scale, on which 100 is perfect; the method has its rule"
    metric = METRICS[shown.key]
    if shown.title == mean_column(shown.key).title:
        return metric.definition
    return f"mean {metric.title}, {metric.definition}"


def recorded_columns(protocol: Protocol) -> list[Column]:
    """Every value that a region has in the record."""
    columns = []
    for key in protocol.recorded_metrics:
        plain = column(key)
        columns.append(replace(plain, decimals=0) if METRICS[key].is_count else plain)
    return columns


def summary_columns(protocol: Protocol) -> list[Column]:
    """What a team is summed up by: the score, if there is one, and then every metric that was asked for."""
    columns = [mean_column(key) for key in dict.fromkeys([*protocol.metrics, *protocol.extra_metrics])]
    if protocol.score:
        return [SCORE_COLUMN, *columns]
    return columns


def headline_columns(protocol: Protocol) -> list[Column]:
    """The overall means of the summary's columns, under the challenge's own names for them."""
    return [_as_headline(plain, protocol) for plain in summary_columns(protocol)]


def ranked_columns(protocol: Protocol) -> list[Column]:
    """The aggregates that teams are ranked on, under the protocol's scheme, and last any tie-break."""
    columns = criterion_columns(protocol)
    if protocol.ranking.tie_break:
        columns.append(_tie_break_column(protocol.ranking.tie_break))
    return columns


def criterion_columns(protocol: Protocol) -> list[Column]:
    """The aggregates that each give a rank. With several, those are added."""
    scheme = protocol.ranking.scheme
    if protocol.ranking.averages_case_ranks:
        if SCHEMES[scheme].statistic == "median":
            return [replace(_MEAN_RANK_COLUMN, title="Mean rank in the median case")]
        return [_MEAN_RANK_COLUMN]
    columns = []
    for key in protocol.ranking.by:
        if scheme == MEAN_THEN_RANK:
            columns.append(_as_headline(mean_column(key), protocol))
        else:
            columns.append(aggregate_column(column(key), scheme))
    return columns


def table_column(analysis: Analysis, title: str) -> Column:
    """The column of the one quantity in a user's own table."""
    [criterion] = analysis.board.criteria
    return Column(
        key=criterion.key,
        title=title,
        decimals=_TABLE_DECIMALS,
        higher_is_better=criterion.higher_is_better,
    )


def aggregate_column(plain: Column, scheme_name: SchemeName) -> Column:
    """The column of what a scheme makes of a quantity, such as its median or its mean rank."""
    if scheme_name == MEAN_THEN_RANK:
        return plain
    scheme = SCHEMES[scheme_name]
    title = f"{plain.title}, {scheme.aggregate_title}"
    if scheme.aggregate_is == "value":
        return replace(plain, title=title)
    return Column(key=plain.key, title=title, decimals=_RANK_AND_SHARE_DECIMALS)


def rank_range(interval: Interval | None) -> str:
    """An interval of ranks as in "1–3", or as one rank if it holds no other. None gives no text."""
    if interval is None:
        return ""
    best, worst = interval
    if best == worst:
        return f"{best:g}"
    return f"{best:g}–{worst:g}"


def tally(results: Results) -> str:
    """Counts the pairs by their status, to show that every one is accounted for."""
    teams = counted(len(results.teams), "team")
    cases = counted(len(results.cases), "case")
    counts = results.counts
    return (
        f"{teams} x {cases} = {len(results.pairs)}: "
        f"{counts['ok']} scored, {counts['missing']} missing, "
        f"{counts['invalid']} invalid, {counts['excluded']} excluded"
    )


def presence_rows(evaluation: Evaluation, teams: Sequence[str]) -> list[tuple[str, str]]:
    """Team and region, wherever some cases lack the region. A single region is the same as all of them."""
    regions = [OVERALL] if len(evaluation.regions) < 2 else [OVERALL, *evaluation.regions]
    rows = []
    for region in regions:
        rows += [(team, region) for team in teams if (team, region) in evaluation.false_alarms]
    return rows


def detail_titles(results: Results) -> list[str]:
    """The titles of the teams' details, such as their affiliation, in the order of the organiser's table."""
    titles: list[str] = []
    for team in results.teams:
        titles += team.details
    return list(dict.fromkeys(titles))


def _tie_break_column(tie_break: TieBreak) -> Column:
    plain = column(tie_break.metric)
    place = f" in {tie_break.region}" if tie_break.region else ""
    return replace(plain, key=TIE_BREAK, title=f"Tie-break: {plain.title}{place}")


def _as_headline(plain: Column, protocol: Protocol) -> Column:
    headline = protocol.display.headlines.get(plain.key)
    if headline is None:
        return plain
    renamed = replace(plain, title=headline.title, decimals=_HEADLINE_DECIMALS)
    if headline.percent:
        return replace(renamed, unit="%", factor=100.0)
    return renamed

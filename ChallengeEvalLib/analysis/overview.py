"""An evaluation at a glance, for a notebook."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..base.display import DisplayTable, rounded
from ..base.names import counted
from ..metrics.catalogue import METRICS
from ..protocols.protocol import SCORE, Protocol
from ..results.record import Results
from ..results.wording import structure_title
from .means import Mean
from .samples import OVERALL, SampleName
from .standings import Standing

_SCORE_DECIMALS = 2


def describe(results: Results) -> str:
    """As in "2 teams, 8 cases, protocol ivdm3seg; 15 pairs scored, 1 missing"."""
    counts = Counter(pair.status for pair in results.pairs)
    parts = [f"{counted(counts.pop('ok', 0), 'pair')} scored"]
    parts += [f"{count} {status}" for status, count in counts.items()]
    study = f"{counted(len(results.teams), 'team')}, {counted(len(results.cases), 'case')}"
    return f"{study}, protocol {results.protocol.name}; {', '.join(parts)}"


def overview(
    results: Results,
    standings: Sequence[Standing],
    means: Mapping[SampleName, Mean],
    regions: Sequence[str],
    cautions: Sequence[str],
) -> DisplayTable:
    """The means of a single team by region, or else those of each team, from the winner down."""
    protocol = results.protocol
    keys = list(dict.fromkeys([*protocol.metrics, *protocol.extra_metrics]))
    if protocol.score:
        keys.insert(0, SCORE)

    def cells(team: str, region: str) -> list[str]:
        return [_cell(key, means.get(SampleName(team, region, key), Mean())) for key in keys]

    if len(standings) == 1:
        team = standings[0].team
        first_headings = ["Region"]
        rows = [[structure_title(region), *cells(team, region)] for region in regions]
        if len(regions) != 1:
            rows.append(["Overall", *cells(team, OVERALL)])
    else:
        first_headings = ["Team", "Rank"]
        rows = [[one.team, str(one.rank), *cells(one.team, OVERALL)] for one in standings]
    return DisplayTable(
        caption=f"{describe(results)}. {_what_the_values_are(protocol, len(standings))}",
        headings=[*first_headings, *keys],
        rows=rows,
        notes=cautions,
    )


def _cell(key: str, mean: Mean) -> str:
    """A mean must not pass for one of measurements alone, or for one of all cases."""
    text = rounded(mean.value, _SCORE_DECIMALS if key == SCORE else METRICS[key].decimals)
    if mean.penalties:
        text += " (1 penalty)" if mean.penalties == 1 else f" ({mean.penalties} penalties)"
    if mean.failures:
        text += f" ({mean.failures} without a value)"
    return text


def _what_the_values_are(protocol: Protocol, team_count: int) -> str:
    if team_count < 2:
        return "The values are means."
    ranking = protocol.ranking
    return f"The values are means. Teams are ranked on {', '.join(ranking.by)}, by {ranking.scheme}."

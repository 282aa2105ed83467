"""A row for each team, case and region: what `regions.csv` and `Evaluation.rows` hold."""

from collections.abc import Iterator, Sequence

from ..protocols.protocol import SCORE
from .acceptance import OUTCOMES, Acceptance, check_region
from .record import Results


def region_rows(results: Results) -> Iterator[Sequence[object]]:
    """The headings come first."""
    protocol = results.protocol
    recorded_keys = protocol.recorded_metrics
    scored_keys = protocol.metrics if protocol.score else ()
    score_headings = [f"{key}_{SCORE}" for key in scored_keys]
    limit_headings = ("limits", "failed_limits") if protocol.limits else ()
    yield "team", "case", "region", "status", *recorded_keys, *score_headings, *limit_headings
    for pair in results.pairs:
        for region in pair.regions:
            yield (
                pair.team,
                pair.case,
                region.region,
                region.status,
                *map(region.values.get, recorded_keys),
                *map(region.scores.get, scored_keys),
                *(_limit_cells(check_region(region, protocol)) if protocol.limits else ()),
            )


def _limit_cells(acceptance: Acceptance) -> tuple[str | None, str | None]:
    return OUTCOMES[acceptance.passes], acceptance.failures or None

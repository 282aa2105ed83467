"""The result of scoring one pair in Python."""

from typing import Any, TypeVar

from ..base.display import DisplayTable, rounded
from ..metrics.catalogue import METRICS
from ..metrics.values import Values
from ..results.wording import structure_title

_Region = TypeVar("_Region", int, str)


class ScoreTable(dict[_Region, Values]):
    """A dictionary of each region's values, which a notebook shows as a table."""

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as a plain dictionary, which loads without this package."""
        return dict, (dict(self),)

    def rows(self) -> list[dict[str, Any]]:
        """One for each region, as `pandas.DataFrame` takes them."""
        return [{"region": region, **values} for region, values in self.items()]

    def _repr_html_(self) -> str | None:
        """None, for the usual display, if it is empty or its owner has put other things into it."""
        if not self or not all(map(_holds_only_metrics, self.values())):
            return None
        keys: list[str] = list(dict.fromkeys(key for values in self.values() for key in values))
        rows = []
        for region, values in self.items():
            cells: list[str] = [rounded(values.get(key), METRICS[key].decimals) for key in keys]
            rows.append([structure_title(str(region)), *cells])
        return DisplayTable(headings=["Region", *keys], rows=rows).as_html()


def _holds_only_metrics(values: object) -> bool:
    return isinstance(values, dict) and values.keys() <= METRICS.keys()

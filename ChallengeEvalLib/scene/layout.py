"""The arrangements of views. The module's have views of their own, so that the user's stay as they were."""

from dataclasses import dataclass

MOST_SIDE_BY_SIDE = 4
SLICE_VIEWS = tuple(f"ChallengeEval{number}" for number in range(1, MOST_SIDE_BY_SIDE + 1))
THREE_D_VIEW = "ChallengeEval3D"
PLOT_VIEW = "ChallengeEvalPlot"
_VIEW_GROUP = 73


@dataclass(frozen=True)
class Layout:
    """One view per contrast, or three planes of a single one; then the surfaces, and perhaps a plot."""

    contrasts: int = 1
    is_upright: bool = False  # the anatomy is tall and narrow, as a spine is
    with_plot: bool = False
    three_d_view = THREE_D_VIEW
    tilts_with_the_scan = True

    @property
    def is_side_by_side(self) -> bool:
        return self.contrasts > 1

    @property
    def slice_views(self) -> tuple[str, ...]:
        return SLICE_VIEWS[: self.contrasts if self.is_side_by_side else 3]

    def axes(self, main_axis: int) -> list[int]:
        """The standard axis that each slice view looks along."""
        if self.is_side_by_side:
            return [main_axis] * len(self.slice_views)
        return [main_axis, *(axis for axis in (2, 1, 0) if axis != main_axis)]

    @property
    def description(self) -> str:
        """In the XML of Slicer's layout node."""
        slices = [
            _view("vtkMRMLSliceNode", name, viewlabel=name[-1], viewcolor="#8c99a6", viewgroup=_VIEW_GROUP)
            for name in self.slice_views
        ]
        three_d = _view("vtkMRMLViewNode", self.three_d_view, viewlabel="3D", viewgroup=_VIEW_GROUP)
        if not self.is_side_by_side:
            beside = _split("vertical", (three_d, 3), (_even("horizontal", slices[1:]), 2))
            case = _split("horizontal", (slices[0], 11), (beside, 9))
        elif self.is_upright:
            case = _split("horizontal", (_even("horizontal", slices), 2 * len(slices)), (three_d, 3))
        elif len(slices) == MOST_SIDE_BY_SIDE:
            rows = [_even("horizontal", slices[:2]), _even("horizontal", slices[2:])]
            case = _split("horizontal", (_even("vertical", rows), 2), (three_d, 1))
        else:
            case = _even(
                "vertical", [_even("horizontal", slices[:2]), _even("horizontal", [*slices[2:], three_d])]
            )
        if not self.with_plot:
            return case
        return _split("vertical", (case, 7), (_view("vtkMRMLPlotViewNode", PLOT_VIEW, viewlabel="P"), 3))


class StockViews(Layout):
    """Slicer's own three slice views and its 3D view, which every Slicer has."""

    three_d_view = "1"
    tilts_with_the_scan = False  # Slicer logs an error on opening a scene with a tilted view

    @property
    def slice_views(self) -> tuple[str, ...]:
        return "Red", "Green", "Yellow"

    def axes(self, main_axis: int) -> list[int]:
        return [0, 1, 2]


def _view(kind: str, tag: str, **properties: object) -> str:
    defaults = "".join(
        f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items()
    )
    return f'<view class="{kind}" singletontag="{tag}">{defaults}</view>'


def _split(direction: str, *shares: tuple[str, int]) -> str:
    items = "".join(f'<item splitSize="{100 * share}">{content}</item>' for content, share in shares)
    return f'<layout type="{direction}" split="true">{items}</layout>'


def _even(direction: str, contents: list[str]) -> str:
    return _split(direction, *((content, 1) for content in contents))

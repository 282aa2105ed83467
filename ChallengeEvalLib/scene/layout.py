"""The arrangements of views. The module's have views of their own, so that the user's stay as they were."""

from dataclasses import dataclass

MOST_SIDE_BY_SIDE = 4
SLICE_VIEWS = tuple(f"ChallengeEval{number}" for number in range(1, MOST_SIDE_BY_SIDE + 1))
THREE_D_VIEW = "ChallengeEval3D"
PLOT_VIEW = "ChallengeEvalPlot"
OWN_VIEW_HEX = "#8c99a6"
_VIEW_GROUP = 73  # Slicer moves only the views of one group together
_PLANE_COUNT = 3
_SPLIT_SIZE_PER_SHARE = 100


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
        """The names of its slice views."""
        if self.is_side_by_side:
            return SLICE_VIEWS[: self.contrasts]
        return SLICE_VIEWS[:_PLANE_COUNT]

    def axes(self, main_axis: int) -> list[int]:
        """The standard axis that each slice view looks along."""
        if self.is_side_by_side:
            return [main_axis] * len(self.slice_views)
        other_axes = [axis for axis in (2, 1, 0) if axis != main_axis]
        return [main_axis, *other_axes]

    @property
    def description(self) -> str:
        """The arrangement, in the XML of Slicer's layout node."""
        case_views = self._describe_case_views()
        if not self.with_plot:
            return case_views
        plot = _view("vtkMRMLPlotViewNode", PLOT_VIEW, viewlabel="P")
        return _column([case_views, plot], shares=[7, 3])

    def _describe_case_views(self) -> str:
        slices = [_slice_view(name) for name in self.slice_views]
        three_d = _view("vtkMRMLViewNode", self.three_d_view, viewlabel="3D", viewgroup=_VIEW_GROUP)
        if not self.is_side_by_side:
            return _three_planes(slices, three_d)
        if self.is_upright:
            return _row([_row(slices), three_d], shares=[2 * len(slices), 3])
        upper_row = _row(slices[:2])
        if len(slices) == MOST_SIDE_BY_SIDE:
            square = _column([upper_row, _row(slices[2:])])
            return _row([square, three_d], shares=[2, 1])
        lower_row = _row([*slices[2:], three_d])
        return _column([upper_row, lower_row])


class StockViews(Layout):
    """Slicer's own three slice views and its 3D view, which every Slicer has."""

    three_d_view = "1"
    tilts_with_the_scan = False  # Slicer logs an error on opening a scene with a tilted view

    @property
    def slice_views(self) -> tuple[str, ...]:
        return "Red", "Green", "Yellow"

    def axes(self, main_axis: int) -> list[int]:
        return [0, 1, 2]


def _three_planes(slices: list[str], three_d: str) -> str:
    """The main plane at the left. Beside it the 3D view, over the other two planes."""
    main_plane, *other_planes = slices
    beside = _column([three_d, _row(other_planes)], shares=[3, 2])
    return _row([main_plane, beside], shares=[11, 9])


def _slice_view(name: str) -> str:
    return _view("vtkMRMLSliceNode", name, viewlabel=name[-1], viewcolor=OWN_VIEW_HEX, viewgroup=_VIEW_GROUP)


def _view(kind: str, tag: str, **properties: object) -> str:
    defaults = ""
    for key, value in properties.items():
        defaults += f'<property name="{key}" action="default">{value}</property>'
    return f'<view class="{kind}" singletontag="{tag}">{defaults}</view>'


def _row(contents: list[str], shares: list[int] | None = None) -> str:
    return _split("horizontal", contents, shares)


def _column(contents: list[str], shares: list[int] | None = None) -> str:
    return _split("vertical", contents, shares)


def _split(direction: str, contents: list[str], shares: list[int] | None) -> str:
    """Divides the room among `contents` in proportion to `shares`, or else evenly."""
    if shares is None:
        shares = [1] * len(contents)
    items = ""
    for content, share in zip(contents, shares, strict=True):
        items += f'<item splitSize="{_SPLIT_SIZE_PER_SHARE * share}">{content}</item>'
    return f'<layout type="{direction}" split="true">{items}</layout>'

"""The arrangements of views. They have views of their own, so that the user's stay as they were."""

from dataclasses import dataclass
from typing import Any

MOST_SIDE_BY_SIDE = 4
PLOT_VIEW = "ChallengeEvalPlot"
_FIRST_LAYOUT_ID = 7310
_VIEW_GROUP = 73


@dataclass(frozen=True)
class Layout:
    """One view per modality, or three planes of a single one; then the surfaces, and perhaps a plot."""

    modalities: int
    with_plot: bool = False
    three_d_view = "ChallengeEval3D"

    @property
    def slice_views(self) -> list[str]:
        count = min(self.modalities, MOST_SIDE_BY_SIDE) if self.modalities > 1 else 3
        return [f"ChallengeEval{number}" for number in range(1, count + 1)]

    @property
    def id(self) -> int:
        return _FIRST_LAYOUT_ID + 2 * min(max(self.modalities, 1), MOST_SIDE_BY_SIDE) + self.with_plot

    def register(self, layout_node: Any) -> None:
        if not layout_node.IsLayoutDescription(self.id):
            layout_node.AddLayoutDescription(self.id, self.description)

    def select(self, layout_node: Any) -> None:
        self.register(layout_node)
        layout_node.SetViewArrangement(self.id)

    @property
    def description(self) -> str:
        """In the XML of Slicer's layout node."""
        slices = [
            _view("vtkMRMLSliceNode", name, viewlabel=name[-1], viewcolor="#8c99a6", viewgroup=_VIEW_GROUP)
            for name in self.slice_views
        ]
        three_d = _view("vtkMRMLViewNode", self.three_d_view, viewlabel="3D")
        if self.modalities > 1:
            grid = _split(
                "horizontal", (_split("horizontal", *((one, 1) for one in slices)), 5), (three_d, 2)
            )
        else:
            others = _split("horizontal", (slices[1], 1), (slices[2], 1))
            grid = _split("horizontal", (slices[0], 1), (_split("vertical", (three_d, 3), (others, 2)), 1))
        plot = _view("vtkMRMLPlotViewNode", PLOT_VIEW, viewlabel="P")
        return _split("vertical", (grid, 7), (plot, 3)) if self.with_plot else grid


class FourUp(Layout):
    """Slicer's own four views with a table. A saved scene uses it, since every Slicer knows it."""

    three_d_view = "1"
    table_view = "TableView1"

    @property
    def slice_views(self) -> list[str]:
        return ["Red", "Yellow", "Green"]

    @property
    def id(self) -> int:
        return 34


ALL_LAYOUTS = [
    Layout(count + 1, with_plot) for count in range(MOST_SIDE_BY_SIDE) for with_plot in (False, True)
]


def _view(kind: str, tag: str, **properties: object) -> str:
    defaults = "".join(
        f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items()
    )
    return f'<view class="{kind}" singletontag="{tag}">{defaults}</view>'


def _split(direction: str, *shares: tuple[str, int]) -> str:
    items = "".join(f'<item splitSize="{100 * share}">{content}</item>' for content, share in shares)
    return f'<layout type="{direction}" split="true">{items}</layout>'

"""Shows one case at a time, ready to read."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import slicer

from ..evaluation.opening import OpenCase
from ..evaluation.picture import shown_axis
from ..geometry.orientation import plane_axis, standard_grid
from ..palette import OTHER_TEAM_HEXES
from ..regions.split import box_around
from ..remarks import worst_region
from .aiming import aim_camera, aim_slice, jump_slice, telling_slice
from .case_nodes import CaseNodes
from .layout import Layout

_BACKGROUND = 0.07, 0.09, 0.11


class Viewer:
    """`arrange` puts a layout's views into the scene. The view choices last from case to case."""

    def __init__(self, scene: Any, arrange: Callable[[Layout], None]) -> None:
        self.scene = scene
        self.case: OpenCase | None = None
        self.nodes: CaseNodes | None = None
        self.layout = Layout(1)
        self.shows_outlines = self.shows_errors = True
        self._modality = ""
        self._arrange = arrange
        self.other_teams: dict[str, Any] = {}
        self._covered: list[Any] = []

    @property
    def modalities(self) -> list[str]:
        return list(self.nodes.volumes) if self.nodes else []

    @property
    def modality(self) -> str:
        """The one in the first view."""
        return self._modality if self._modality in self.modalities else next(iter(self.modalities), "")

    def show(
        self,
        case: OpenCase,
        title: str,
        is_blind: bool = False,
        layout: Layout | None = None,
        covers: Sequence[Any] = (),
    ) -> None:
        """`covers` are the user's nodes that this case repeats. They are hidden while it is shown."""
        self.clear()
        self.layout = layout or Layout(len(case.images))
        self._arrange(self.layout)
        self.case, self.nodes = case, CaseNodes(self.scene, case, title, is_blind)
        if (
            self.nodes.legend
        ):  # Slicer fits its text to its height, and the view beside several modalities is tall
            self.nodes.legend.SetSize(0.12, 0.26 if self.layout.modalities > 1 else 0.55)
        self._covered = [node for node in covers if node.GetDisplayVisibility()]
        for node in self._covered:
            node.SetDisplayVisibility(False)
        self.set_modality(self._modality)
        self.set_overlays(self.shows_outlines, self.shows_errors)
        self._aim(case)
        if case.pair and (worst := worst_region(case.pair.regions)):
            self.nodes.move_mark(worst)

    def clear(self) -> None:
        for node in self._covered:
            node.SetDisplayVisibility(True)
        if self.nodes:
            self.nodes.folder.remove()
        self.case, self.nodes, self.other_teams, self._covered = None, None, {}, []

    def go_to(self, region: str = "") -> None:
        """To that region's worst error, or to the worst of all."""
        if not (self.case and self.case.pair and self.nodes):
            return
        regions = self.case.pair.regions
        chosen = worst_region([one for one in regions if one.region == region] or regions)
        if chosen and chosen.worst_error:
            self.nodes.move_mark(chosen)
            for node in self._views("vtkMRMLSliceNode"):
                jump_slice(node, np.array(chosen.worst_error.lps_mm))

    def set_modality(self, name: str) -> None:
        """Puts it in the first view. The others follow in their order."""
        self._modality, names, is_side_by_side = name, self.modalities, self.layout.modalities > 1
        for place, composite in enumerate(self._views("vtkMRMLSliceCompositeNode")):
            shown = None
            if self.nodes and names:
                shown = self.nodes.volumes[
                    names[(names.index(self.modality) + place * is_side_by_side) % len(names)]
                ].GetID()
            composite.SetBackgroundVolumeID(shown)
            composite.SetForegroundVolumeID(None)
            composite.SetLabelVolumeID(None)
            composite.SetLinkedControl(is_side_by_side)
            composite.SetHotLinkedControl(is_side_by_side)

    def next_modality(self) -> None:
        if names := self.modalities:
            self.set_modality(names[(names.index(self.modality) + 1) % len(names)])

    def set_overlays(self, outlines: bool, errors: bool) -> None:
        """Without the outlines, the slices show the bare image."""
        self.shows_outlines, self.shows_errors = outlines, errors
        if self.nodes:
            drawn = [*self.nodes.outlines.values(), *self.other_teams.values(), self.nodes.mark]
            for node in filter(None, drawn):
                node.SetDisplayVisibility(outlines)
            if self.nodes.errors:
                self.nodes.errors.SetDisplayVisibility(outlines and errors)

    def show_other(self, other: OpenCase, number: int) -> None:
        """Adds another team's outlines of the same case, in the colour that `number` picks."""
        if self.nodes and other.anchor:
            colour = OTHER_TEAM_HEXES[number % len(OTHER_TEAM_HEXES)]
            node = self.nodes.add_outlines(
                other.files.team, other.anchor.extent, other.outlines("prediction"), colour
            )
            node.SetDisplayVisibility(self.shows_outlines)
            self.other_teams[other.files.team] = node

    def hide_other(self, team: str) -> None:
        if self.nodes and team in self.other_teams:
            self.nodes.folder.discard(self.other_teams.pop(team))

    def _aim(self, case: OpenCase) -> None:
        plane, anchor = case.protocol.display.plane, case.anchor
        if anchor:
            box, axis = box_around(anchor) if anchor.segments else anchor.extent, shown_axis(anchor, plane)
        elif case.images:
            box = standard_grid(next(iter(case.images.values())).grid)
            axis = plane_axis(plane, box)
        else:
            return
        axes = (
            [axis] * len(case.images)
            if self.layout.modalities > 1
            else [axis, *(a for a in (2, 1, 0) if a != axis)]
        )
        mask = anchor.union(box) if anchor else np.broadcast_to(False, box.shape)
        for node, looked_along in zip(self._views("vtkMRMLSliceNode"), axes, strict=False):
            aim_slice(node, box, looked_along, telling_slice(mask, looked_along))
        view = self.scene.GetSingletonNode(self.layout.three_d_view, "vtkMRMLViewNode")
        view.SetBoxVisible(False)
        view.SetAxisLabelsVisible(False)
        view.SetBackgroundColor(*_BACKGROUND)
        view.SetBackgroundColor2(*_BACKGROUND)
        aim_camera(slicer.vtkMRMLViewLogic.GetCameraNode(self.scene, self.layout.three_d_view), box, axis)

    def _views(self, kind: str) -> list[Any]:
        return [node for name in self.layout.slice_views if (node := self.scene.GetSingletonNode(name, kind))]

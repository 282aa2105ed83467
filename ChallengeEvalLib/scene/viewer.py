"""Shows one case at a time, ready to read."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.palette import PREDICTION_HEX, REFERENCE_HEX
from ..results.wording import worst_region
from ..review.opening import OpenCase
from ..scoring.regions.split import box_around
from ..scoring.windows import Window
from .case_nodes import CaseNodes, colour_segments, show_segments
from .exhibit import Exhibit
from .folder import NodeFolder
from .layout import Layout
from .views import Views
from .windowing import Windows


@dataclass
class ViewChoices:
    """What the reviewer has chosen to see. It lasts from case to case."""

    outlines: bool = True  # without them, the slices show the bare image
    errors: bool = True
    own_colours: bool = True
    alone: str = ""  # the only region to show
    contrast: str = ""  # the one in the first view


class Viewer:
    """Owns the nodes of the case on show, and makes them follow the reviewer's choices."""

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self.choices = ViewChoices()
        self.windows = Windows()
        self.views = Views(scene, Layout())
        self.exhibit: Exhibit | None = None
        self.nodes: CaseNodes | None = None
        self.other_teams: dict[str, Any] = {}
        self.is_correcting = False  # the editor's copy then stands in for the prediction

    @property
    def contrasts(self) -> list[str]:
        return list(self.nodes.volumes) if self.nodes else []

    @property
    def contrast(self) -> str:
        """The one in the first view."""
        if self.choices.contrast in self.contrasts:
            return self.choices.contrast
        return next(iter(self.contrasts), "")

    @property
    def alone(self) -> str:
        """The only region on show, if any: the chosen one, in a case that has it."""
        return self.choices.alone if self.exhibit and self.choices.alone in self.exhibit.regions else ""

    @property
    def has_own_colours(self) -> bool:
        """Whether this case's predicted structures can be told apart by colour."""
        return bool(self.exhibit and len(self.exhibit.structures) > 1 and not self.exhibit.team_colour)

    def show(self, exhibit: Exhibit, views: Views, folder: NodeFolder | None = None) -> None:
        """Replaces the nodes, which are private without `folder`. The views stay where they are."""
        self.clear()
        self.exhibit, self.views = exhibit, views
        folder = folder or views.private_folder()
        self.nodes = CaseNodes(folder, exhibit.case, exhibit.meshes, exhibit.is_blind)
        if exhibit.subject:
            self.windows.prepare(exhibit.images, exhibit.subject)
        self.nodes.add_images(exhibit.images, {title: self.windows.window(title) for title in exhibit.images})
        if self.nodes.surfaces:
            self.nodes.surfaces.fit_legend(views.three_d_size[1])
        self.apply_choices()
        self._mark(self.alone)

    def clear(self) -> None:
        self.note_windows()
        if self.nodes:
            self.nodes.folder.remove()
        self.exhibit, self.nodes, self.other_teams = None, None, {}

    def aim(self) -> None:
        """Frames the structures in their acquired plane."""
        if self.exhibit and self.exhibit.subject:
            self.views.aim_slices(self.exhibit.subject)
            self.aim_camera()

    def aim_camera(self) -> None:
        """At the structure that is shown alone, or else at all."""
        if not (self.exhibit and self.exhibit.subject):
            return
        subject, measured = self.exhibit.subject, self.exhibit.case.measured
        box = subject.box
        if measured and self.alone in measured.structures:
            box = measured.structures[self.alone].masks()[0].grid
        elif measured and not subject.enclosing:  # with whatever strays from the reference
            box = box_around(measured.split.reference, measured.split.prediction)
        self.views.aim_camera(box, subject.axis)

    def go_to(self, region: str = "") -> None:
        """To that region's worst error, or to the worst of those on show."""
        point_lps = self._mark(region or self.alone)
        if point_lps is not None:
            self.views.jump_to(np.array(point_lps))

    def apply_choices(self) -> None:
        """Call it after changing `choices`."""
        if self.nodes:
            self._show_contrasts()
            self._show_overlays()
            self.show_surfaces()

    def show_surfaces(self) -> None:
        """Those that are ready. A structure that is shown alone is made at once."""
        exhibit = self.exhibit
        if not (exhibit and exhibit.meshes and exhibit.subject and self.nodes and self.nodes.surfaces):
            return
        if self.alone in exhibit.structures:
            exhibit.meshes.make(self.alone)
            self.nodes.surfaces.show([self.alone], see_through=[])
        else:
            enclosing = exhibit.subject.enclosing
            self.nodes.surfaces.show(set(exhibit.structures) - enclosing, see_through=enclosing)
        self.views.camera.ResetClippingRange()

    def set_window(self, window: Window | None) -> None:
        """Of the first view's contrast. None goes back to the automatic one."""
        assert self.exhibit and self.nodes
        self.note_windows()
        self.windows.choose(self.contrast, window)
        for title in self.exhibit.images:
            self.nodes.volumes[title].GetDisplayNode().SetWindowLevelMinMax(*self.windows.window(title))

    def chosen_window(self) -> Window | None:
        """The first view's window, unless it is the automatic one."""
        assert self.nodes
        shown = _window_of(self.nodes.volumes[self.contrast])
        is_automatic = not self.windows.is_chosen(self.contrast) and np.allclose(
            shown, self.windows.window(self.contrast)
        )
        return None if is_automatic else shown

    def note_windows(self) -> None:
        """Takes over what the reviewer has set with the mouse."""
        if not (self.exhibit and self.nodes):
            return
        changed = {}
        for title in self.exhibit.images:
            volume = self.nodes.volumes[title]
            if volume.GetDisplayNode() and not np.allclose(_window_of(volume), self.windows.window(title)):
                changed[title] = _window_of(volume)
        for title, window in changed.items():
            self.windows.choose(title, window)

    def show_other(self, other: OpenCase, colour: str) -> None:
        """Adds another team's outlines of the same case."""
        if self.nodes and other.anchor:
            node = self.nodes.add_outlines(
                other.inputs.team, other.anchor.extent, other.outlines("prediction")
            )
            colour_segments(node, {}, otherwise=colour)
            self.other_teams[other.inputs.team] = node
            self._show_overlays()

    def hide_other(self, team: str) -> None:
        if self.nodes and team in self.other_teams:
            self.nodes.folder.discard(self.other_teams.pop(team))

    def _mark(self, region: str) -> tuple[float, ...] | None:
        """Marks that region's worst error, or else the case's, and returns where it lies."""
        if not (self.exhibit and self.exhibit.case.pair and self.nodes):
            return None
        regions = self.exhibit.case.pair.regions
        chosen = worst_region([one for one in regions if one.region == region] or regions)
        if chosen is None or chosen.worst_error is None:
            return None
        self.nodes.move_mark(chosen)
        return chosen.worst_error.lps_mm

    def _show_contrasts(self) -> None:
        """The chosen one goes in the first view. Side by side, the others follow in their order."""
        assert self.nodes
        volumes = list(self.nodes.volumes.values())
        first = self.contrasts.index(self.contrast) if volumes else 0
        for place, composite in enumerate(self.views.composites):
            index = first + place if self.views.layout.is_side_by_side else first
            composite.SetBackgroundVolumeID(volumes[index % len(volumes)].GetID() if volumes else None)
            composite.SetForegroundVolumeID(None)
            composite.SetLabelVolumeID(None)
            composite.SetLinkedControl(self.views.layout.is_side_by_side)
            composite.SetHotLinkedControl(self.views.layout.is_side_by_side)

    def _show_overlays(self) -> None:
        exhibit, nodes, choices = self.exhibit, self.nodes, self.choices
        assert exhibit and nodes
        shown = [self.alone] if self.alone else exhibit.structures
        nodes.fill_errors(shown)
        for node in (*nodes.outlines.values(), *self.other_teams.values()):
            show_segments(node, self._is_outlined)
            node.SetDisplayVisibility(choices.outlines)
        if reference := nodes.outlines.get("reference"):
            colour_segments(reference, {}, otherwise=REFERENCE_HEX)
        shows_prediction = choices.outlines and not self.is_correcting
        if prediction := nodes.outlines.get("prediction"):
            colours = exhibit.colours if self.has_own_colours and choices.own_colours else {}
            colour_segments(prediction, colours, otherwise=exhibit.team_colour or PREDICTION_HEX)
            prediction.SetDisplayVisibility(shows_prediction)
        if nodes.mark:
            nodes.mark.SetDisplayVisibility(shows_prediction)
        if nodes.errors:
            nodes.errors.SetDisplayVisibility(shows_prediction and choices.errors)

    def _is_outlined(self, region: str) -> bool:
        """A part is outlined only by itself, since its cuts would look like contours."""
        assert self.exhibit
        if self.alone:
            return region == self.alone
        return region not in self.exhibit.case.protocol.part_regions


def _window_of(volume: Any) -> Window:
    display = volume.GetDisplayNode()
    return display.GetWindowLevelMin(), display.GetWindowLevelMax()

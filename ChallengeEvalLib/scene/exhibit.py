"""A case as it is to be shown."""

from dataclasses import dataclass
from functools import cached_property

from ..geometry.volume import Volume
from ..review.opening import OpenCase
from .layout import Layout
from .subject import Subject, structure_colours
from .surfaces import Meshes


@dataclass(eq=False)
class Exhibit:
    """It keeps what is slow to work out, while nodes come and go."""

    case: OpenCase
    title: str
    is_blind: bool = False
    team_colour: str = ""  # in an audit, where outlines are told apart by team

    @cached_property
    def images(self) -> dict[str, Volume]:
        """By the titles of their contrasts."""
        titles = self.case.protocol.modalities
        return {titles.get(key, key): image for key, image in self.case.images.items()}

    @cached_property
    def subject(self) -> Subject | None:
        return Subject.of(self.case)

    @cached_property
    def colours(self) -> dict[str, str]:
        return structure_colours(self.case)

    @cached_property
    def regions(self) -> list[str]:
        if self.case.measured:
            return list(self.case.measured.regions)
        layers = self.case.outlines("reference") + self.case.outlines("prediction")
        return list(dict.fromkeys(name for layer in layers for name in layer.names.values()))

    @cached_property
    def structures(self) -> list[str]:
        """The regions that are no part of another."""
        return [name for name in self.regions if name not in self.case.protocol.part_regions]

    @cached_property
    def meshes(self) -> Meshes | None:
        if not (self.case.measured and self.subject):
            return None
        scale_mm = self.case.protocol.display.error_scale_mm
        return Meshes(self.case.measured, scale_mm, made_last=self.subject.enclosing)

    def layout(self, with_plot: bool = False) -> Layout:
        is_sagittal = self.subject is not None and self.subject.axis == 2
        return Layout(max(len(self.images), 1), is_upright=is_sagittal, with_plot=with_plot)

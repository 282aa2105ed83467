"""Choosing what to review."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import slicer

from ChallengeEvalLib.base.files import fingerprint
from ChallengeEvalLib.review.session import ReviewSession
from ChallengeEvalLib.review.sources import Sources, propose
from ChallengeEvalLib.review.worklist import Order, load_worklist

from . import desktop, settings
from .context import PanelContext
from .paths import IMAGES_EMPTIED, PathField
from .protocol_box import ProtocolBox


class WorklistBox:
    def __init__(
        self, context: PanelContext, protocol_box: ProtocolBox, begin: Callable[[ReviewSession], None]
    ) -> None:
        self._context, self._ui, self._protocol_box, self._begin = context, context.ui, protocol_box, begin
        self._predictions = PathField(context, "worklist", chosen=self._propose)
        self._reference = PathField(context, "worklistReference")
        self._images = PathField(context, "worklistImages")
        self._out = PathField(context, "worklistOut")
        self._proposed_for = self._predictions.text
        self._are_images_proposed = False
        ui = self._ui
        ui.reviewerEdit.setText(settings.recall("reviewer"))
        ui.orderCombo.addItems([order.value for order in Order])
        ui.orderCombo.setCurrentText(settings.recall("order", Order.NAME.value))
        context.on_click(ui.openWorklistButton, self.open)
        context.on(ui.reviewerEdit, "returnPressed()", self.open)

    @property
    def order(self) -> Order:
        return Order(self._ui.orderCombo.currentText)

    def open_path(self, path: Path, stand_in_name: str = "") -> None:
        """Works out all fields from this one path. `stand_in_name` serves if no reviewer is named."""
        self._ui.sourcesSection.collapsed = False
        self._predictions.set(path)
        for field in (self._reference, self._images, self._out):
            field.set(None)
        self._propose()
        self.open(stand_in_name)

    def open(self, stand_in_name: str = "") -> None:
        if self._predictions.text != self._proposed_for:
            self._propose(keeps_typed_paths=True)
        masks = self._reference if self._reference.text else self._predictions
        are_images_stale = self._images.is_left_over(since=masks) and not self._are_images_proposed
        if are_images_stale:  # other studies use the same case names
            self._images.set(None)
        sources = self._sources()
        reviewer = self._ui.reviewerEdit.text.strip()
        if not (reviewer or stand_in_name):
            self._ui.reviewerEdit.setFocus()
        with desktop.busy():
            worklist = load_worklist(sources, self._protocol_box.protocol(), self._protocol_box.threshold())
            session = ReviewSession(worklist, reviewer or stand_in_name, self.order)
            self._remember()
            self._begin(session)
        self._ui.reviewerEdit.clearFocus()  # so that the keys give verdicts
        if are_images_stale:
            self._context.alert(IMAGES_EMPTIED)

    def _propose(self, keeps_typed_paths: bool = False) -> None:
        """Fills in what the chosen folder holds. Otherwise references stay, as for another team."""
        sources = propose(self._predictions.required("the predictions"))
        self._predictions.set(sources.predictions)
        self._proposed_for = self._predictions.text
        for field, found in ((self._reference, sources.reference), (self._images, sources.images)):
            if (sources.reference and not (keeps_typed_paths and field.is_changed)) or (
                found and not field.text
            ):
                field.set(found)
        self._are_images_proposed = self._images.text == str(sources.images)
        if not self._out.is_changed:
            self._out.set(None)  # or two reviews would share one folder

    def _sources(self) -> Sources:
        sources = Sources(self._predictions.required("the predictions"))
        if not sources.is_results:
            sources = replace(sources, reference=self._reference.optional(), images=self._images.optional())
        if not (self._out.text or sources.can_store_review()):
            name = f"{sources.review_folder.name}-{fingerprint(sources.predictions)[:6]}"
            self._out.set(Path(slicer.app.defaultScenePath, desktop.MODULE, name))
        return replace(sources, out=Path(self._out.text).expanduser().absolute() if self._out.text else None)

    def _remember(self) -> None:
        for field in (self._predictions, self._reference, self._images, self._out):
            field.remember()
        self._protocol_box.remember()
        settings.remember("reviewer", self._ui.reviewerEdit.text.strip())
        settings.remember("order", self.order.value)

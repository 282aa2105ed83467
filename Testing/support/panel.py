"""Steps and questions that several of the panel's tests share."""

from pathlib import Path

import slicer

from ChallengeEvalLib.review.verdicts import VerdictLog
from ChallengeEvalLib.scene.folder import segments_of


def review(app, predictions, reference="", reviewer="Ada", order="By name"):
    app.open_tab("review")
    app.ui.sourcesSection.collapsed = False
    app.fill(worklist=predictions, worklistReference=reference, worklistImages="", reviewer=reviewer)
    app.choose("orderCombo", order)
    app.click("openWorklistButton")


def stored(folder):
    verdicts = VerdictLog(Path(folder)).latest().values()
    return [(one.case, one.team, one.region, one.rating, one.comment) for one in verdicts]


def views(app, kind="vtkMRMLSliceNode"):
    return [app.scene.GetSingletonNode(name, kind) for name in app.viewer.views.layout.slice_views]


def backgrounds(app):
    composites = views(app, "vtkMRMLSliceCompositeNode")
    return [app.scene.GetNodeByID(node.GetBackgroundVolumeID()).GetName() for node in composites]


def outlined(app, side):
    """The names of the structures whose outlines show."""
    node = app.viewer.nodes.outlines[side]
    is_visible = node.GetDisplayNode().GetSegmentVisibility
    return [segment.GetName() for key, segment in segments_of(node).items() if is_visible(key)]


def colours(node):
    return {segment.GetName(): segment.GetColor() for segment in segments_of(node).values()}


def filled_voxels(app):
    """How many are filled as too large, and as too small."""
    node = app.viewer.nodes.errors
    arrays = [slicer.util.arrayFromSegmentInternalBinaryLabelmap(node, key) for key in segments_of(node)]
    return [int(array.sum()) for array in arrays]


def load(app, path, is_labels=True):
    volumes = slicer.app.applicationLogic().GetModuleLogic("Volumes")
    return volumes.AddArchetypeVolume(str(path), path.stem, int(is_labels))


def as_segmentation(app, labels):
    node = app.scene.AddNewNodeByClass("vtkMRMLSegmentationNode", f"{labels.GetName()} drawn")
    node.CreateDefaultDisplayNodes()
    node.SetReferenceImageGeometryParameterFromVolumeNode(labels)
    slicer.vtkSlicerSegmentationsModuleLogic.ImportLabelmapToSegmentationNode(labels, node)
    node.GetSegmentation().GetNthSegment(0).SetName("Gland")
    return node

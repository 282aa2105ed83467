"""Scores arrays without any file. They are in the standard axis order: towards superior, posterior, left."""

from dataclasses import replace

import numpy as np

from ChallengeEvalLib.geometry.grid import Grid
from ChallengeEvalLib.geometry.segmentation import Segment
from ChallengeEvalLib.geometry.stored import StoredImage
from ChallengeEvalLib.geometry.volume import Volume
from ChallengeEvalLib.protocols.loading import load_protocol
from ChallengeEvalLib.scoring.pair import score_pair
from ChallengeEvalLib.scoring.reference import prepare_reference
from ChallengeEvalLib.scoring.rules import ScoringRules
from support.cases import ORIGIN, SPACING


def grid_of(shape, spacing=SPACING, origin=ORIGIN):
    """`spacing` and `origin` are in x, y, z order, as in a file."""
    ijk_to_lps = np.diag([*spacing, 1.0])
    ijk_to_lps[:3, 3] = origin
    return Grid.from_ijk(shape[::-1], ijk_to_lps)


def stored(*layers, names=(), name="mask.nii", spacing=SPACING, origin=ORIGIN, **fields):
    """`names` has one dictionary for each layer, from label to name."""
    grid = grid_of(layers[0].shape, spacing, origin)
    legend = []
    for layer, names_in_layer in enumerate(names):
        for value, title in names_in_layer.items():
            legend.append(Segment(layer=layer, value=value, name=title))
    volumes = tuple(Volume(voxels, grid) for voxels in layers)
    return StoredImage(name=name, extent=grid, layers=volumes, legend=tuple(legend), **fields)


def rules_of(preset="labels", threshold=None, strict=False, **region_rules):
    protocol = load_protocol(preset)
    protocol = replace(protocol, regions=replace(protocol.regions, **region_rules))
    return ScoringRules(protocol=protocol, threshold=threshold, strict=strict)


def prepared(reference, preset="labels", **options):
    return prepare_reference(_as_stored(reference), rules_of(preset, **options))


def scored(reference, prediction, preset="labels", **options):
    """Each mask is an array or a stored image. The reference may be None."""
    if reference is not None:
        reference = prepared(reference, preset, **options)
    return score_pair(reference, _as_stored(prediction), rules_of(preset, **options))


def dice_by_region(pair):
    assert pair.measurement, pair.findings
    return {result.region: result.values["dice"] for result in pair.measurement.results}


def slabs(*labels):
    """One slab of 2 x 4 x 4 voxels for each label, from the feet up, with gaps between them."""
    voxels = np.zeros((max(32, 3 * len(labels) + 1), 8, 8), np.min_scalar_type(max(labels, default=0)))
    for position, label in enumerate(labels):
        voxels[1 + 3 * position : 3 + 3 * position, 2:6, 2:6] = label
    return voxels


def _as_stored(mask):
    return mask if isinstance(mask, StoredImage) else stored(mask)

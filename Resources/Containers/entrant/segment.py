"""A classical disc segmenter, as a template for teams: discs are small, rich in water and poor in fat."""

import sys
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from scipy import ndimage

DISC_ML = 0.8, 25.0


def segment(water: Any, fat: Any, voxel_ml: float) -> Any:
    contrast = ndimage.gaussian_filter(water - fat, 0.5)
    brightest = np.percentile(contrast, 99.7)
    cores, count = ndimage.label(ndimage.binary_opening(contrast > 0.8 * brightest))
    volumes_ml = np.bincount(cores.ravel(), minlength=count + 1) * voxel_ml
    is_disc = (volumes_ml > DISC_ML[0] / 4) & (volumes_ml < DISC_ML[1])
    return ndimage.binary_dilation(is_disc[cores], iterations=4, mask=contrast > 0.42 * brightest)


def main(inputs: Path, outputs: Path) -> None:
    images: list[Any] = [nibabel.load(inputs / f"{name}.nii.gz") for name in ("wat", "fat")]
    water, fat = images
    mask = segment(water.get_fdata(), fat.get_fdata(), float(np.prod(water.header.get_zooms())) / 1000)
    # The image's own affine keeps the result in its place in the patient.
    nibabel.save(nibabel.Nifti1Image(mask.astype(np.uint8), water.affine), outputs / "result.nii.gz")
    print(f"Marked {mask.sum()} voxels.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:] or ("/input", "/output")))

"""A classical disc segmenter, as a template for teams: discs are small, rich in water and poor in fat.

To try it without a container:  python3 segment.py INPUT_FOLDER OUTPUT_FOLDER
"""

import argparse
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

SMOOTHING_VOXELS = 0.5
BRIGHTEST_PERCENTILE = 99.7
# As shares of the brightest contrast.
CORE_LEVEL = 0.8
RIM_LEVEL = 0.42
RIM_VOXELS = 4
SMALLEST_CORE_ML = 0.2
LARGEST_CORE_ML = 25.0


def segment(water: NDArray[Any], fat: NDArray[Any], voxel_ml: float) -> NDArray[np.bool_]:
    """Finds bright cores of a disc's size, and grows them into their dimmer rims."""
    contrast = ndimage.gaussian_filter(water - fat, SMOOTHING_VOXELS)
    brightest = np.percentile(contrast, BRIGHTEST_PERCENTILE)
    is_bright = ndimage.binary_opening(contrast > CORE_LEVEL * brightest)
    cores, core_count = ndimage.label(is_bright)
    volumes_ml = np.bincount(cores.ravel(), minlength=core_count + 1) * voxel_ml
    has_disc_size = (volumes_ml > SMALLEST_CORE_ML) & (volumes_ml < LARGEST_CORE_ML)
    may_be_rim = contrast > RIM_LEVEL * brightest
    return ndimage.binary_dilation(has_disc_size[cores], iterations=RIM_VOXELS, mask=may_be_rim)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("input_folder", nargs="?", type=Path, default="/input")
    parser.add_argument("output_folder", nargs="?", type=Path, default="/output")
    options = parser.parse_args()

    water = nibabel.load(options.input_folder / "wat.nii.gz")
    fat = nibabel.load(options.input_folder / "fat.nii.gz")
    voxel_ml = float(np.prod(water.header.get_zooms())) / 1000
    mask = segment(water.get_fdata(), fat.get_fdata(), voxel_ml)
    # The image's own affine keeps the prediction in its place in the patient.
    prediction = nibabel.Nifti1Image(mask.astype(np.uint8), water.affine)
    nibabel.save(prediction, options.output_folder / "result.nii.gz")
    print(f"Marked {mask.sum()} voxels.")


if __name__ == "__main__":
    main()

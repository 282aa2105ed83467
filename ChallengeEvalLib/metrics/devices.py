"""The compared arrays are NumPy's, on the host, or CuPy's, on a GPU."""

from typing import Any

import numpy as np

from ..geometry.grid import Array

DeviceArray = Any  # CuPy brings no usable types


def on_host(array: Array | DeviceArray) -> Array:
    """NumPy's array as it is, or a copy of CuPy's."""
    return array if isinstance(array, np.ndarray) else array.get()

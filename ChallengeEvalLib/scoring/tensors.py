"""Takes the arrays and tensors of any library, and leaves those on a GPU where they lie."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import ChallengeEvalError, MissingPackageError
from ..geometry.grid import Array
from ..metrics.backend import CPU, Backend, choose_backend, gpu_backend
from ..metrics.devices import DeviceArray

_CUDA_MEMORY = (2, 13)  # DLPack's numbers for plain and for managed memory
_CALLER_OF_SCORE_ARRAYS = 5  # as a warning's stack level


@dataclass(frozen=True, eq=False, kw_only=True)
class Placed:
    """Each array is NumPy's or CuPy's, and the backend can measure them."""

    reference: Array
    prediction: Array
    backend: Backend


@contextmanager
def placed(reference: object, prediction: object, backend_name: str) -> Iterator[Placed]:
    """But for the backend "cpu", what lies on a GPU stays there, and that GPU is made the current one."""
    gpus = {_gpu_of(reference), _gpu_of(prediction)} - {None}
    if backend_name == "cpu" or not gpus:
        backend = choose_backend(backend_name)
    elif len(gpus) > 1:
        raise ChallengeEvalError("The reference and the prediction lie on different GPUs. Move them to one.")
    else:
        [gpu] = gpus
        backend = _backend_of_gpu(gpu, is_required=backend_name == "cupy")

    if backend is CPU or not gpus:
        yield Placed(
            reference=as_numpy("reference", reference),
            prediction=as_numpy("prediction", prediction),
            backend=backend,
        )
        return
    import cupy

    with cupy.cuda.Device(gpu):
        yield Placed(
            reference=_where_it_lies("reference", reference),
            prediction=_where_it_lies("prediction", prediction),
            backend=backend,
        )


def as_numpy(role: str, thing: Any) -> Array:
    """Anything with `__array__` or DLPack. It is copied only if it is not on the host, or in bfloat16."""
    with _explaining_failure(role, thing):
        if _is_from("torch", "Tensor", thing):
            array = _exportable(thing.cpu()).numpy()
        elif _is_from("cupy", "ndarray", thing):
            array = thing.get()
        elif hasattr(thing, "__dlpack__") and not hasattr(thing, "__array__"):
            array = np.from_dlpack(thing)
        else:
            array = np.asarray(thing)
    return _in_a_standard_type(array)


def _gpu_of(thing: Any) -> int | None:
    """The number of the one NVIDIA GPU that holds it, if any does."""
    try:
        memory, number = thing.__dlpack_device__()
    except (AttributeError, BufferError, ValueError):  # as for a list, or an array across several devices
        return None
    return number if memory in _CUDA_MEMORY else None


def _backend_of_gpu(gpu: int | None, *, is_required: bool) -> Backend:
    try:
        return gpu_backend(gpu)
    except MissingPackageError as error:
        if is_required:
            raise
        warnings.warn(f"The arrays are copied from the GPU. {error}", stacklevel=_CALLER_OF_SCORE_ARRAYS)
        return CPU


def _where_it_lies(role: str, thing: Any) -> DeviceArray:
    import cupy

    if _gpu_of(thing) is None:
        return as_numpy(role, thing)
    with _explaining_failure(role, thing):
        if _is_from("torch", "Tensor", thing):
            thing = _exportable(thing)
        # Through DLPack, CuPy's stream also waits for whatever is still writing the tensor.
        return _in_a_standard_type(thing if isinstance(thing, cupy.ndarray) else cupy.from_dlpack(thing))


def _is_from(package: str, class_name: str, thing: object) -> bool:
    """Whoever has such an array has imported its package."""
    return isinstance(thing, getattr(sys.modules.get(package), class_name, ()))


def _exportable(tensor: Any) -> Any:
    """PyTorch hands over no tensor that has a gradient, and NumPy takes no bfloat16 from it."""
    tensor = tensor.detach()
    if tensor.is_floating_point() and tensor.element_size() < 4:
        return tensor.float()
    return tensor


def _in_a_standard_type(array: Array) -> Array:
    """Types that a library adds to NumPy, such as JAX's bfloat16, are of the kind "V"."""
    if array.dtype.kind == "V" and np.can_cast(array.dtype, np.float32):
        return array.astype(np.float32)
    return array


@contextmanager
def _explaining_failure(role: str, thing: object) -> Iterator[None]:
    try:
        yield
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ChallengeEvalError(
            f"The {role}, a {type(thing).__name__}, cannot be read as an array: {error}"
        ) from error

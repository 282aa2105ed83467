"""A stand-in for the part of CuPy that the library uses, and as strict: its arrays never mix with NumPy's."""

import contextlib
import operator
from types import SimpleNamespace

import numpy as np

_DLPACK_CUDA = 2
_METHODS = "all", "astype", "max", "min", "nonzero", "ravel", "sort", "transpose", "view"
_ATTRIBUTES = "dtype", "flags", "itemsize", "ndim", "shape", "size"


class DeviceArray(np.lib.mixins.NDArrayOperatorsMixin):
    """`memory` is for the kernels and the tests alone."""

    def __init__(self, memory):
        self.memory = np.asarray(memory)

    def get(self):
        return self.memory.copy()

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __array_ufunc__(self, ufunc, method, *operands):
        if any(isinstance(operand, np.ndarray) for operand in operands):
            raise TypeError("Unsupported type <class 'numpy.ndarray'>")
        return DeviceArray(getattr(ufunc, method)(*map(_unwrapped, operands)))

    def __getattr__(self, name):
        if name in _ATTRIBUTES:
            return getattr(self.memory, name)
        if name in _METHODS:
            return lambda *arguments, **options: _wrapped(getattr(self.memory, name)(*arguments, **options))
        raise AttributeError(name)

    def __getitem__(self, index):
        return DeviceArray(self.memory[_unwrapped(index)])

    def __setitem__(self, index, number):
        self.memory[_unwrapped(index)] = operator.index(number)

    def __len__(self):
        return len(self.memory)

    def __bool__(self):
        return bool(self.memory)

    def __int__(self):
        return int(self.memory)

    def __float__(self):
        return float(self.memory)

    def __dlpack_device__(self):
        return _DLPACK_CUDA, 0


def _unwrapped(thing):
    return thing.memory if isinstance(thing, DeviceArray) else thing


def _wrapped(result):
    if isinstance(result, tuple):
        return tuple(map(DeviceArray, result))
    return None if result is None else DeviceArray(result)


def _asarray(values, dtype=None, order=None):
    return DeviceArray(np.asarray(_unwrapped(values), dtype, order))


def _empty(size, dtype):
    """A pool of memory hands out what was written before."""
    return DeviceArray(np.full(size, 99, dtype))


cupy = SimpleNamespace(
    ndarray=DeviceArray,
    asarray=_asarray,
    empty=_empty,
    zeros=lambda size, dtype: DeviceArray(np.zeros(size, dtype)),
    from_dlpack=lambda tensor: tensor.__dlpack__(),
    cuda=SimpleNamespace(Device=contextlib.nullcontext),
)

"""The GPU backend's own kernel source and host code, with a loop in place of the GPU's threads."""

import ctypes
import functools
import subprocess

import numpy as np

from ChallengeEvalLib.metrics.gpu import KERNELS_PATH, GpuBackend

from .cupy_on_cpu import DeviceArray, cupy

# Exports each kernel as run_<name>. Every argument, number or pointer, comes as one 64-bit word.
_HARNESS = """
#include <cmath>
#define __global__
#define __device__
static thread_local struct { long long x; } blockIdx, blockDim, threadIdx;
template <typename T> T atomicAdd(T* total, T step) { return (*total += step) - step; }
#include "%s"

template <typename... Types>
void call(void (*kernel)(Types...), i64 blocks, i64 threads, i64* words, int count) {
    if (count != sizeof...(Types)) __builtin_trap();
    // Only within braces does C++ evaluate arguments from left to right, hence a constructor.
    struct Launch { Launch(void (*kernel)(Types...), Types... values) { kernel(values...); } };
    blockDim.x = threads;
    // Backwards, since no kernel may rely on the order of its threads.
    for (blockIdx.x = blocks - 1; blockIdx.x >= 0; blockIdx.x--)
        for (threadIdx.x = threads - 1; threadIdx.x >= 0; threadIdx.x--) {
            i64* next = words;
            Launch{kernel, (Types)*next++...};
        }
}
#define EXPORT(name) extern "C" void run_##name(i64 blocks, i64 threads, i64* words, i64 count) { \\
    call(name, blocks, threads, words, count); \\
}
EXPORT(list_run_ends) EXPORT(list_boundary) EXPORT(bound_tiles) EXPORT(nearest)
"""


def build(folder):
    """Compiles the kernels in `folder` with g++, and returns a backend that runs them."""
    (folder / "harness.cpp").write_text(_HARNESS % KERNELS_PATH.as_posix())
    command = ["g++", "-O2", "-ffp-contract=off", "-shared", "-fPIC", "-o", "kernels.so", "harness.cpp"]
    subprocess.run(command, cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "kernels.so"))

    def get_kernel(name):
        function = getattr(library, f"run_{name}")
        function.argtypes = [ctypes.c_int64] * 4
        return functools.partial(_launch, function)

    return GpuBackend(array_module=cupy, get_kernel=get_kernel)


def _launch(function, grid, block, arguments):
    """Is called as one of CuPy's kernels is."""
    [block_count] = grid
    [threads_per_block] = block
    item_count = arguments[0]
    assert block_count > 0  # or CUDA refuses the launch
    assert block_count * threads_per_block >= item_count
    words = np.array([_as_word(argument) for argument in arguments], np.int64)
    function(block_count, threads_per_block, words.ctypes.data, words.size)


def _as_word(argument):
    if isinstance(argument, DeviceArray):
        assert argument.flags.c_contiguous
        return argument.memory.ctypes.data
    assert type(argument) is np.int64
    return argument

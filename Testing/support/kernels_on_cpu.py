"""The GPU backend's own kernel source and host code, with a loop in place of the GPU's threads."""

import ctypes
import subprocess

import numpy as np

from ChallengeEvalLib.metrics.gpu import SOURCE, GpuBackend

_HARNESS = """
#include <cmath>
#define __global__
#define __device__
static struct { long long x; } blockIdx, blockDim, threadIdx;
#include "%s"

template <typename... Types>
void call(void (*kernel)(Types...), i64 blocks, i64 threads, i64* words, int count) {
    if (count != sizeof...(Types)) __builtin_trap();
    struct Launch { Launch(void (*kernel)(Types...), Types... values) { kernel(values...); } };
    blockDim.x = threads;
    // Backwards, since no kernel may rely on the order of its threads.
    for (blockIdx.x = blocks - 1; blockIdx.x >= 0; blockIdx.x--)
        for (threadIdx.x = threads - 1; threadIdx.x >= 0; threadIdx.x--) {
            i64* next = words;
            Launch{kernel, (Types)*next++...};
        }
}
#define EXPORT(name) extern "C" void run_##name(i64 b, i64 t, i64* w, i64 n) { call(name, b, t, w, n); }
EXPORT(classify) EXPORT(bound_tiles) EXPORT(nearest)
"""


def build(folder):
    (folder / "harness.cpp").write_text(_HARNESS % SOURCE.as_posix())
    subprocess.run(
        ["g++", "-O2", "-shared", "-fPIC", "-o", "kernels.so", "harness.cpp"], cwd=folder, check=True
    )
    library = ctypes.CDLL(str(folder / "kernels.so"))

    def kernel(name):
        def launch(grid, block, arguments):
            assert grid[0] > 0 or arguments[0] == 0
            assert all(type(a) is np.int64 or a.flags.c_contiguous for a in arguments)
            words = np.array([a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments], np.int64)
            getattr(library, f"run_{name}")(
                *map(ctypes.c_int64, (*grid, *block, words.ctypes.data, words.size))
            )

        return launch

    return GpuBackend(np, kernel, np.array)

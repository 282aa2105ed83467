"""One contract for every backend."""

import ctypes
import importlib.util
import shutil
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.base.errors import MissingPackageError
from ChallengeEvalLib.metrics import backend as backends
from ChallengeEvalLib.metrics.catalogue import METRICS
from ChallengeEvalLib.metrics.comparison import compare
from ChallengeEvalLib.metrics.gpu import SOURCE, GpuBackend
from ChallengeEvalLib.metrics.values import measured_values
from support import kernels_on_cpu, oracle
from support.cases import box, command, moved, save


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("no g++ to compile the kernels for the CPU")
    return kernels_on_cpu.build(tmp_path_factory.mktemp("kernels"))


@pytest.fixture(scope="module", params=["cpu", "kernels on the CPU", "GPU"])
def backend(request):
    if request.param != "GPU":
        return backends.CPU if request.param == "cpu" else request.getfixturevalue("emulated")
    try:
        return backends.choose_backend("cupy", 1)
    except MissingPackageError:
        if request.config.getoption("--gpu"):
            raise
        pytest.skip("no GPU")


def test_every_distance_and_metric_equals_brute_force(backend):
    for seed in range(60):
        random = np.random.default_rng(seed)
        shape = tuple(random.integers((1, 2, 2), (10, 36, 36)))
        arrays = oracle.random_labels(random, shape), oracle.random_labels(random, shape)
        steps = np.diag(random.choice([0.27, 0.5, 1, 1.25, 3.3, 6], 3))
        steps[0, 1] = 0.3 * steps[1, 1] * (seed % 5 == 0)  # a tilted gantry
        axes = [(0, 1, 2), (1, 2), (0, 1, 2), (0, 1), (0, 2)][seed % 7 % 5]
        for label, found in compare(*arrays, steps, axes, backend=backend).items():
            masks = arrays[0] == label, arrays[1] == label
            there, back = oracle.distances(*masks, steps, axes)
            np.testing.assert_allclose(found.prediction.boundary.distances_mm, there, rtol=0, atol=1e-9)
            np.testing.assert_allclose(found.reference.boundary.distances_mm, back, rtol=0, atol=1e-9)
            np.testing.assert_array_equal(found.reference.boundary.indices, oracle.boundary(masks[0], axes))
            expected = oracle.metrics(*masks, steps, axes)
            assert measured_values(found.with_tolerance(1), "ok", METRICS, None) == pytest.approx(
                expected, abs=1e-9
            ), seed
            assert found.backend == backend.name


@pytest.mark.parametrize(
    "prediction", [np.s_[:], np.s_[10:, 60:, 60:], np.s_[4:9, 12:52, 14:50], np.s_[::2, ::3, ::5]]
)
def test_far_and_enclosing_masks_equal_brute_force(backend, prediction):
    arrays = np.zeros((2, 12, 70, 70), np.uint8)
    arrays[0][3:8, 25:45, 20:44] = arrays[1][prediction] = 1
    steps = np.diag([3.3, 0.28, 0.28])
    found = compare(*arrays, steps, backend=backend)[1]
    np.testing.assert_allclose(
        found.pooled_mm, np.concatenate(oracle.distances(*arrays > 0, steps)), rtol=0, atol=1e-9
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.uint64])
def test_labels_on_one_side_or_none_have_counts_but_no_distances(backend, dtype):
    large = min(np.iinfo(dtype).max, 2**24)
    found = compare(
        box().astype(dtype) * dtype(large), moved() * 2, np.eye(3), labels=[2, 3, large], backend=backend
    )
    counts = {
        label: (c.reference.voxel_count, c.prediction.voxel_count, c.overlap, c.pooled_mm.size)
        for label, c in found.items()
    }
    assert counts == {2: (0, 864, 0, 0), 3: (0, 0, 0, 0), large: (864, 0, 0, 0)}
    assert compare(box() * 0, box() * 0, np.eye(3), backend=backend) == {}


def test_the_sign_says_too_large_on_both_surfaces(backend):
    larger = np.pad(np.ones((8, 14, 14), np.uint8), ((3, 5), (7, 11), (7, 11)))
    for arrays, sign in (((box(), larger), 1), ((larger, box()), -1)):
        found = compare(*arrays, np.eye(3), backend=backend)[1]
        assert all(
            (np.sign(found.signed_mm(side.boundary)) == sign).all()
            for side in (found.reference, found.prediction)
        )


def test_results_record_the_backend_that_ran(emulated, monkeypatch):
    monkeypatch.setattr(backends, "_gpu", lambda: emulated)
    paths = save("a.nii", box()), save("b.nii", moved())
    on_gpu, automatic = (ce.evaluate(*paths, backend=name).results for name in ("cupy", "auto"))
    assert (on_gpu.backend, automatic.backend) == ("cupy", "cpu")
    assert on_gpu.pairs[0].regions[0].values == pytest.approx(automatic.pairs[0].regions[0].values, abs=1e-9)
    assert backends.choose_backend("auto", 512 * 512 * 300, 100) is emulated
    assert backends.choose_backend("auto", 512 * 512 * 300, 1) is backends.CPU


def test_running_out_of_gpu_memory_loses_no_case(monkeypatch):
    def exhausted(_):
        raise MemoryError  # which CuPy's OutOfMemoryError derives from

    monkeypatch.setattr(backends, "_gpu", lambda: GpuBackend(np, exhausted, np.array))
    results = ce.evaluate(save("a.nii", box()), save("b.nii", moved()), backend="cupy").results
    assert (results.backend, results.pairs[0].regions[0].values["hd_mm"]) == ("cpu", 3)


def test_asking_for_a_gpu_that_is_not_there_is_an_error(capsys):
    if not isinstance(backends._gpu(), str):
        pytest.skip("there is a GPU")
    path = save("a.nii", box())
    assert (
        command("evaluate", "--reference", path, "--prediction", path, "--out", "o", "--backend", "cupy") == 2
    )
    assert "cupy backend cannot run" in capsys.readouterr().err


def test_nvidias_compiler_accepts_the_kernels():
    package = importlib.util.find_spec("nvidia")
    found = [
        p
        for root in (package.submodule_search_locations if package else ())
        for p in Path(root).rglob("libnvrtc.so.1?")
    ]
    if not found:
        pytest.skip("no NVRTC")
    nvrtc, program, size = ctypes.CDLL(str(found[0])), ctypes.c_void_p(), ctypes.c_size_t()
    assert (
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), SOURCE.read_bytes(), b"kernels.cu", 0, None, None)
        == 0
    )
    status = nvrtc.nvrtcCompileProgram(program, 1, (ctypes.c_char_p * 1)(b"--gpu-architecture=sm_90"))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    assert (status, log.value) == (0, b"")

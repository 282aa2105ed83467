"""One contract for every backend."""

import ctypes
import importlib.util
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.metrics import backend as backends
from ChallengeEvalLib.metrics.comparison import compare
from ChallengeEvalLib.metrics.gpu import KERNELS_PATH, GpuBackend
from ChallengeEvalLib.metrics.values import measured_values
from support import cupy_on_cpu, oracle
from support.cases import box, command, message, moved, save, save_challenge

BOX_VOXELS = 6 * 12 * 12
# Seven choices, so that they meet the tilt of every fifth seed in all combinations.
BOUNDARY_AXES = (0, 1, 2), (1, 2), (0, 1, 2), (0, 1), (0, 2), (0, 1, 2), (1, 2)


@pytest.fixture(params=["cpu", "emulated", "gpu"])
def backend(request):
    return backends.CPU if request.param == "cpu" else request.getfixturevalue(request.param)


def failing_gpu(error):
    def get_kernel(_):
        raise error

    return GpuBackend(array_module=cupy_on_cpu.cupy, get_kernel=get_kernel)


def assert_same_distances(found_mm, expected_mm):
    np.testing.assert_allclose(found_mm, expected_mm, rtol=0, atol=1e-9)


def assert_equals_brute_force(comparison, reference, prediction, axes):
    from_prediction, from_reference = oracle.distances(reference, prediction, comparison.steps_mm, axes)
    assert_same_distances(comparison.prediction.boundary.distances_mm, from_prediction)
    assert_same_distances(comparison.reference.boundary.distances_mm, from_reference)
    np.testing.assert_array_equal(comparison.reference.boundary.indices, oracle.boundary(reference, axes))

    comparison = comparison.with_tolerance(oracle.NSD_TOLERANCE_MM)
    expected = oracle.metrics(reference, prediction, comparison.steps_mm, axes)
    assert measured_values(comparison, "ok", expected, penalty_mm=None) == pytest.approx(expected, abs=1e-9)


def test_every_distance_and_metric_equals_brute_force(backend):
    for seed in range(60):
        random = np.random.default_rng(seed)
        shape = tuple(random.integers((1, 2, 2), (10, 36, 36)))
        reference = oracle.random_labels(random, shape)
        prediction = oracle.random_labels(random, shape)
        steps_mm = np.diag(random.choice([0.27, 0.5, 1, 1.25, 3.3, 6], 3))
        if seed % 5 == 0:
            steps_mm[0, 1] = 0.3 * steps_mm[1, 1]  # a tilted gantry
        axes = BOUNDARY_AXES[seed % len(BOUNDARY_AXES)]

        comparisons = compare(reference, prediction, steps_mm, axes, backend=backend)

        print("seed", seed)  # shown only on failure
        assert list(comparisons) == [1, 2]
        for label, comparison in comparisons.items():
            assert_equals_brute_force(comparison, reference == label, prediction == label, axes)
            assert comparison.backend == backend.name


@pytest.mark.parametrize(
    "predicted",
    [
        pytest.param(np.s_[:], id="everything"),
        pytest.param(np.s_[10:, 60:, 60:], id="a far corner"),
        pytest.param(np.s_[4:9, 12:52, 14:50], id="much too wide"),
        pytest.param(np.s_[::2, ::3, ::5], id="specks all over"),
    ],
)
def test_far_and_enclosing_masks_equal_brute_force(backend, predicted):
    reference, prediction = np.zeros((2, 12, 70, 70), np.uint8)
    reference[3:8, 25:45, 20:44] = 1
    prediction[predicted] = 1
    steps_mm = np.diag([3.3, 0.28, 0.28])

    comparison = compare(reference, prediction, steps_mm, backend=backend)[1]

    expected_mm = oracle.distances(reference > 0, prediction > 0, steps_mm)
    assert_same_distances(comparison.pooled_mm, np.concatenate(expected_mm))
    expected = oracle.surface_metrics(reference > 0, prediction > 0, steps_mm)
    assert comparison.surfaces.assd_mm == pytest.approx(expected["surface_assd_mm"], abs=1e-9)


def test_the_added_path_equals_that_of_itks_contours(backend):
    for seed in range(30):
        random = np.random.default_rng(seed)
        shape = tuple(random.integers((1, 3, 3), (6, 40, 40)))
        reference = oracle.random_labels(random, shape)
        prediction = oracle.random_labels(random, shape)
        spacing_mm = random.choice([0.27, 0.5, 1, 1.25, 3.3], 3)
        tolerance_mm = random.choice([0, 1, 3])
        axes = BOUNDARY_AXES[seed % len(BOUNDARY_AXES)]

        comparison = compare(reference, prediction, np.diag(spacing_mm), axes, backend=backend)[1]

        expected_mm = oracle.added_path_mm(reference == 1, prediction == 1, spacing_mm, tolerance_mm)
        assert comparison.with_tolerance(1, tolerance_mm).added_path_mm == pytest.approx(expected_mm), seed


def test_one_voxel_far_from_a_thin_line_equals_brute_force(backend):
    # Many wide rows with one target each, for which a table of rows does not pay.
    reference, prediction = np.zeros((2, 1, 40, 400), np.uint8)
    reference[0, :, 0] = 1
    prediction[0, 5, 399] = 1

    comparison = compare(reference, prediction, np.eye(3), backend=backend)[1]

    assert_equals_brute_force(comparison, reference > 0, prediction > 0, axes=(0, 1, 2))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint32, np.uint64])
def test_labels_in_one_array_or_neither_have_counts_but_no_distances(backend, dtype):
    large_label = min(np.iinfo(dtype).max, 2**24)
    reference = box().astype(dtype) * dtype(large_label)

    comparisons = compare(reference, moved() * 2, np.eye(3), labels=[2, 3, large_label], backend=backend)

    assert list(comparisons) == [2, 3, large_label]
    spurious, absent, missed = comparisons.values()
    assert spurious.reference.voxel_count == 0
    assert spurious.prediction.voxel_count == BOX_VOXELS
    assert absent.reference.voxel_count == 0
    assert absent.prediction.voxel_count == 0
    assert missed.reference.voxel_count == BOX_VOXELS
    assert missed.prediction.voxel_count == 0
    for comparison in comparisons.values():
        assert comparison.overlap == 0
        assert comparison.pooled_mm.size == 0


def test_two_empty_arrays_have_nothing_to_compare(backend):
    assert compare(box() * 0, box() * 0, np.eye(3), backend=backend) == {}


def test_by_default_a_boundary_has_all_six_faces(backend):
    comparison = compare(box(), box(), np.eye(3), backend=backend)[1]

    inner_voxels = 4 * 10 * 10
    assert comparison.reference.boundary.positions.size == BOX_VOXELS - inner_voxels


def test_only_the_wanted_labels_get_distances(backend):
    voxels = box(1) + 2 * box(9)

    one_label = compare(voxels, voxels, np.eye(3), labels=[2], backend=backend)
    no_label = compare(voxels, voxels, np.eye(3), distances=False, backend=backend)

    assert one_label[1].pooled_mm.size == 0
    assert one_label[2].pooled_mm.size > 0
    assert no_label[2].pooled_mm.size == 0
    assert no_label[2].overlap == BOX_VOXELS


def test_the_sign_says_too_large_or_too_small_on_both_boundaries(backend):
    larger = np.zeros_like(box())
    larger[3:11, 7:21, 7:21] = 1

    too_large = compare(box(), larger, np.eye(3), backend=backend)[1]
    too_small = compare(larger, box(), np.eye(3), backend=backend)[1]

    assert (too_large.signed_mm(too_large.reference.boundary) > 0).all()
    assert (too_large.signed_mm(too_large.prediction.boundary) > 0).all()
    assert (too_small.signed_mm(too_small.reference.boundary) < 0).all()
    assert (too_small.signed_mm(too_small.prediction.boundary) < 0).all()


def test_results_record_the_backend_that_ran(emulated, monkeypatch):
    monkeypatch.setattr(backends, "_start_gpu", lambda _: emulated)
    paths = save("a.nii", box()), save("b.nii", moved())

    on_gpu = ce.evaluate(*paths, backend="cupy").results
    automatic = ce.evaluate(*paths, backend="auto").results

    assert on_gpu.backend == "cupy"
    assert automatic.backend == "cpu"
    assert on_gpu.pairs[0].regions[0].values == pytest.approx(automatic.pairs[0].regions[0].values, abs=1e-9)


def test_auto_starts_no_gpu_for_what_lies_on_the_host(monkeypatch):
    monkeypatch.delattr(backends, "_start_gpu")

    assert ce.evaluate(save("a.nii", box()), save("b.nii", moved()), backend="auto").results.backend == "cpu"
    assert ce.score_arrays(box(), box(), (1, 1, 1), "dice", backend="auto") == {1: {"dice": 1}}


def test_several_jobs_share_the_gpu_in_one_process(backend, monkeypatch):
    monkeypatch.setattr(backends, "_start_gpu", lambda _: backend)
    monkeypatch.delattr("ChallengeEvalLib.batch.workers._run_in_processes")
    save_challenge({"a": lambda number: np.roll(box(), number % 5, axis=1)}, cases=100)

    shared = ce.evaluate("reference", submissions="teams", backend="cupy", jobs=4)

    assert shared.results.backend == backend.name
    assert shared.rows() == ce.evaluate("reference", submissions="teams").rows()


def test_running_out_of_gpu_memory_loses_no_case(monkeypatch):
    # CuPy's OutOfMemoryError derives from MemoryError.
    monkeypatch.setattr(backends, "_start_gpu", lambda _: failing_gpu(MemoryError()))

    results = ce.evaluate(save("a.nii", box()), save("b.nii", moved()), backend="cupy").results

    assert results.backend == "cpu"
    assert results.pairs[0].regions[0].values["hd_mm"] == 3


def test_cudas_own_word_for_no_memory_also_moves_to_the_cpu():
    gpu = failing_gpu(RuntimeError("cudaErrorMemoryAllocation: out of memory"))

    assert compare(box(), moved(), np.eye(3), backend=gpu)[1].backend == "cpu"


@pytest.mark.parametrize("error", [RuntimeError("cudaErrorLaunchFailure"), OSError("cudaErrorLaunchFailure")])
def test_after_any_other_error_of_the_gpu_the_cpu_measures_and_says_so(monkeypatch, error):
    monkeypatch.setattr(backends, "_start_gpu", lambda _: failing_gpu(error))

    [pair] = ce.evaluate(save("a.nii", box()), save("b.nii", moved()), backend="cupy").results.pairs

    assert pair.regions[0].values["hd_mm"] == 3
    assert "cudaErrorLaunchFailure" in message(pair, "gpu-failed")


def test_a_gpu_that_fails_only_on_the_surfaces_also_hands_over_and_says_so(emulated):
    gpu = replace(emulated)
    comparison = compare(box(), moved(), np.eye(3), backend=gpu)[1]
    gpu.get_kernel = failing_gpu(RuntimeError("cudaErrorLaunchFailure")).get_kernel

    assert comparison.surfaces.hd95_mm == 1
    assert comparison.backend == "cpu"
    assert "cudaErrorLaunchFailure" in comparison.gpu_failure


def test_asking_for_a_gpu_that_is_not_there_is_an_error(capsys):
    if isinstance(backends._start_gpu(None), GpuBackend):
        pytest.skip("there is a GPU")
    path = save("a.nii", box())

    status = command("evaluate", "--reference", path, "--prediction", path, "--out", "o", "--backend", "cupy")

    assert status == 2
    assert "cupy backend cannot run" in capsys.readouterr().err


@pytest.fixture
def nvrtc():
    """NVIDIA's compiler library, which needs no GPU."""
    package = importlib.util.find_spec("nvidia")
    folders = package.submodule_search_locations if package else []
    for folder in folders:
        for path in Path(folder).rglob("libnvrtc.so.1?"):
            return ctypes.CDLL(str(path))
    pytest.skip("no NVRTC")


def test_nvidias_compiler_accepts_the_kernels_without_a_warning(nvrtc):
    program = ctypes.c_void_p()
    source = KERNELS_PATH.read_bytes()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernels.cu", 0, None, None) == 0

    options = (ctypes.c_char_p * 2)(b"--gpu-architecture=sm_90", *map(str.encode, backends._COMPILER_OPTIONS))
    status = nvrtc.nvrtcCompileProgram(program, len(options), options)

    log_size = ctypes.c_size_t()
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(log_size))
    log = ctypes.create_string_buffer(log_size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    assert log.value == b""
    assert status == 0

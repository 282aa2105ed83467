"""`score_arrays` on arrays that lie on a GPU. Without one, most of this runs on the stand-in for CuPy."""

import sys
from dataclasses import replace

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.metrics import backend as backends
from ChallengeEvalLib.metrics.catalogue import METRICS
from ChallengeEvalLib.metrics.cpu import CpuBackend
from support import cupy_on_cpu, oracle
from support.cases import KEYS, MOVED_VALUES, box, moved

SPACING = 3.0, 0.5, 0.5
LESION_RULES = {}, {"kind": "instances", "matching": "iou"}, {"kind": "value-components"}


class ForeignTensor:
    """Another library's, which offers only DLPack."""

    def __init__(self, array, device=0):
        self._array = array
        self._device = device

    def __dlpack__(self, **options):
        if isinstance(self._array, cupy_on_cpu.DeviceArray):
            return self._array
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return 2, self._device


@pytest.fixture
def stand_in(emulated, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", cupy_on_cpu.cupy)
    monkeypatch.setattr(backends, "_start_gpu", lambda _: emulated)
    return cupy_on_cpu.cupy


@pytest.fixture(params=["stand_in", "gpu"])
def cupy(request):
    request.getfixturevalue(request.param)
    return sys.modules["cupy"]


@pytest.fixture
def without_cpu(monkeypatch):
    """Or a fault of the GPU would pass unnoticed, since the CPU takes over with the same values."""
    monkeypatch.delattr(CpuBackend, "measure")


@pytest.fixture
def torch(gpu, without_cpu):
    return pytest.importorskip("torch")


@pytest.mark.filterwarnings("error:The GPU failed")
def test_every_metric_equals_the_cpus(cupy):
    for seed in range(36):
        random = np.random.default_rng(seed)
        shape = tuple(random.integers((1, 3, 3), (12, 48, 48)))
        masks = [oracle.random_labels(random, shape) for _ in range(2)]
        spacing = random.choice([0.2, 0.27, 0.6, 1, 1.25, 3.3], 3)
        options = {"lesions": LESION_RULES[seed % 3], "boundary": "in-slice" if seed % 5 == 0 else "volume"}
        axes = (2, 1, 0) if seed % 2 else (0, 1, 2)
        on_gpu = [cupy.asarray(mask).transpose(axes) for mask in masks]

        scores = ce.score_arrays(*on_gpu, spacing, METRICS, **options)

        expected = ce.score_arrays(*(mask.transpose(axes) for mask in masks), spacing, METRICS, **options)
        assert list(scores) == list(expected)
        for label, values in scores.items():
            assert values == pytest.approx(expected[label], rel=1e-12, abs=0), seed


@pytest.mark.parametrize("dtype", [bool, np.uint16, np.uint64, np.int8, np.int64, np.float16, np.float32])
@pytest.mark.parametrize("wrap", [lambda array: array, ForeignTensor], ids=["CuPy", "DLPack"])
def test_any_type_is_measured_there_beside_an_array_of_the_host(cupy, without_cpu, dtype, wrap):
    on_gpu = wrap(cupy.asarray(moved().astype(dtype)))

    assert ce.score_arrays(box().astype(">u2"), on_gpu, SPACING, KEYS) == {1: MOVED_VALUES}
    assert ce.score_arrays(on_gpu, box().tolist(), SPACING, KEYS) == {1: MOVED_VALUES}


def test_views_2d_images_and_other_scales_are_measured_there(cupy, without_cpu):
    doubled = cupy.asarray(np.repeat(moved(), 2, axis=2))

    assert ce.score_arrays(box(), doubled[:, :, ::2], SPACING, KEYS) == {1: MOVED_VALUES}
    assert ce.score_arrays(box(), cupy.asarray(moved() * 255), SPACING, KEYS) == {1: MOVED_VALUES}
    assert ce.score_arrays(box(), cupy.asarray(moved() * 0.9999), SPACING, KEYS) == {1: MOVED_VALUES}
    assert ce.score_arrays(box()[6], doubled[6, :, ::2], (1, 1), "dice") == {1: {"dice": 1}}
    assert ce.score_arrays(cupy.asarray(box() * 0), box() * 0, SPACING) == {}


@pytest.mark.parametrize(("factor", "words"), [(0.6, "soft map"), (np.nan, "NaN"), (-1.0, "below 0")])
def test_values_that_are_no_labels_are_refused_there_too(cupy, factor, words):
    with pytest.raises(ce.ChallengeEvalError, match=words):
        ce.score_arrays(box(), cupy.asarray(np.where(moved(), factor, 0)), SPACING)


@pytest.mark.parametrize("rules", LESION_RULES)
def test_no_volume_is_copied_to_the_host(stand_in, monkeypatch, rules):
    sizes = []

    def get(array):
        sizes.append(array.size)
        return array.memory.copy()

    monkeypatch.setattr(stand_in.ndarray, "get", get)
    masks = [stand_in.asarray(mask.astype(np.float32)) for mask in (box(), moved())]

    ce.score_arrays(*masks, SPACING, METRICS, lesions=rules)

    assert 0 < max(sizes) < 7 * 13 * 13  # the corners of the box's voxels


def test_the_cpu_backend_copies(cupy, monkeypatch):
    monkeypatch.delattr(backends, "_start_gpu")

    assert ce.score_arrays(box(), cupy.asarray(moved()), SPACING, KEYS, backend="cpu") == {1: MOVED_VALUES}


def test_without_a_usable_cupy_the_cpu_measures_and_says_so(stand_in, monkeypatch):
    monkeypatch.setattr(backends, "_start_gpu", lambda _: backends._NoGpu("no driver"))
    prediction = stand_in.asarray(moved())

    with pytest.warns(UserWarning, match="copied from the GPU.*no driver") as caught:
        assert ce.score_arrays(box(), prediction, SPACING, KEYS) == {1: MOVED_VALUES}
    assert caught[0].filename == __file__
    with pytest.raises(ce.ChallengeEvalError, match="no driver"):
        ce.score_arrays(box(), prediction, SPACING, backend="cupy")


def test_after_a_fault_of_the_gpu_the_cpu_measures_and_says_so(stand_in, emulated, monkeypatch):
    monkeypatch.setattr(backends, "_start_gpu", lambda _: replace(emulated, get_kernel={}.__getitem__))

    with pytest.warns(UserWarning, match="The GPU failed"):
        assert ce.score_arrays(box(), stand_in.asarray(moved()), SPACING, KEYS) == {1: MOVED_VALUES}


def test_arrays_on_two_gpus_are_refused(stand_in):
    with pytest.raises(ce.ChallengeEvalError, match="different GPUs"):
        ce.score_arrays(stand_in.asarray(box()), ForeignTensor(stand_in.asarray(box()), device=1), SPACING)


def test_the_tensors_own_gpu_is_started_and_made_current(stand_in, emulated, monkeypatch):
    used = []
    enter_device = stand_in.cuda.Device
    monkeypatch.setattr(backends, "_start_gpu", lambda device: used.append(device) or emulated)
    monkeypatch.setattr(stand_in.cuda, "Device", lambda device: used.append(device) or enter_device())

    ce.score_arrays(box(), ForeignTensor(stand_in.asarray(moved()), device=3), SPACING)

    assert used == [3, 3]


def test_a_full_gpu_leaves_the_work_to_the_cpu(gpu):
    import cupy

    with cupy.cuda.using_allocator(cupy.cuda.MemoryPool().malloc):
        prediction = cupy.asarray(moved().astype(np.int64))
    full_pool = cupy.cuda.MemoryPool()
    full_pool.set_limit(size=1)

    with cupy.cuda.using_allocator(full_pool.malloc):
        assert ce.score_arrays(box(), prediction, SPACING, KEYS) == {1: MOVED_VALUES}


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float32"])
def test_a_torch_tensor_of_any_type_and_layout_is_measured_there(torch, dtype):
    tensor = torch.tensor(moved().transpose(1, 2, 0).copy(), device="cuda").to(getattr(torch, dtype))
    tensor.requires_grad_(tensor.is_floating_point())
    spacing = torch.tensor(SPACING, device="cuda")

    assert ce.score_arrays(torch.tensor(box()), tensor.permute(2, 0, 1), spacing, KEYS) == {1: MOVED_VALUES}


def test_a_tensor_that_another_stream_still_writes_is_waited_for(torch):
    finished = torch.tensor(moved(), device="cuda")
    prediction = torch.zeros_like(finished)
    ce.score_arrays(box(), finished, SPACING, KEYS)  # so that compiling cannot outlast the stream
    torch.cuda.synchronize()

    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(10**9)
        prediction.copy_(finished)
        assert ce.score_arrays(box(), prediction, SPACING, KEYS) == {1: MOVED_VALUES}


@pytest.mark.parametrize("dtype", ["bool", "int32", "bfloat16"])
def test_a_jax_array_is_measured_there(gpu, without_cpu, monkeypatch, dtype):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    prediction = jax.device_put(moved(), jax.devices("gpu")[0]).astype(dtype)

    assert ce.score_arrays(box(), prediction, SPACING, KEYS) == {1: MOVED_VALUES}


def test_monais_tensor_is_measured_there(torch):
    data = pytest.importorskip("monai.data")
    outputs = data.MetaTensor(np.stack([1 - moved(), moved()]), device="cuda")

    assert ce.score_arrays(box(), outputs.argmax(0), SPACING, KEYS) == {1: MOVED_VALUES}

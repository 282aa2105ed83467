import shutil

import pytest

from ChallengeEvalLib.base.errors import MissingPackageError
from ChallengeEvalLib.metrics.backend import gpu_backend
from support import kernels_on_cpu


@pytest.fixture(scope="session")
def emulated(tmp_path_factory):
    if not shutil.which("g++"):
        pytest.skip("no g++ to compile the kernels for the CPU")
    return kernels_on_cpu.build(tmp_path_factory.mktemp("kernels"))


@pytest.fixture(scope="session")
def gpu(request):
    try:
        return gpu_backend()
    except MissingPackageError:
        if request.config.getoption("--gpu"):
            raise
        pytest.skip("no GPU")

import shutil

import pytest

from ChallengeEvalLib.demo import make_demo


def pytest_addoption(parser):
    parser.addoption("--gpu", action="store_true", help="fail, and do not skip, if CuPy finds no GPU")


@pytest.fixture(scope="session")
def shared_demo(tmp_path_factory):
    """Both synthetic challenges, scored. Tests must not change it."""
    folder = tmp_path_factory.mktemp("demo")
    for name in ("spine", "prostate"):
        make_demo(name, folder)
    return folder


@pytest.fixture
def demo(shared_demo, tmp_path):
    """A copy to write in. Its results still point to the shared inputs."""
    return shutil.copytree(shared_demo, tmp_path / "demo")


@pytest.fixture
def app():
    pytest.importorskip("slicer")
    from support.application import Application

    application = Application()
    yield application
    application.settle()
    application.close()


@pytest.fixture(autouse=True)
def _work_in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

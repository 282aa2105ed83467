import shutil
import subprocess
import sys
import sysconfig
import uuid
from pathlib import Path

import pytest

# Enough for Podman inside a sandbox that has neither crun's features nor high resource limits.
SETTINGS = (
    '[engine]\nruntime = "runc"\n[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n'
)


class Podman:
    def __init__(self):
        self.images = []

    def __call__(self, *arguments, **options):
        answer = subprocess.run(
            ["podman", *map(str, arguments)], capture_output=True, text=True, check=False, **options
        )
        assert answer.returncode == 0, answer.stdout + answer.stderr
        return answer.stdout

    def new_name(self):
        self.images.append(f"localhost/challenge-eval-test-{uuid.uuid4().hex[:8]}")
        return self.images[-1]

    def import_folder(self, folder, *options):
        (folder / "unique").write_text(name := self.new_name())
        with subprocess.Popen(["tar", "-C", folder, "-c", "."], stdout=subprocess.PIPE) as tar:
            self("import", *options, "-", name, stdin=tar.stdout)
        return name


@pytest.fixture(scope="module")
def podman(tmp_path_factory):
    if not all(map(shutil.which, ("podman", "runc", "busybox"))):
        pytest.skip("no podman, runc and busybox")
    settings = tmp_path_factory.mktemp("podman") / "containers.conf"
    settings.write_text(SETTINGS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_CONF", str(settings))
        engine = Podman()
        yield engine
        engine("rmi", "--force", *engine.images[::-1])


@pytest.fixture(scope="module")
def shell_image(podman, tmp_path_factory):
    root = tmp_path_factory.mktemp("busybox")
    add_busybox(root)
    return podman.import_folder(root)


@pytest.fixture(scope="module")
def python_image(podman, tmp_path_factory):
    """This Python with NumPy, SciPy and NiBabel, in place of a base image from a registry."""
    root, packages = tmp_path_factory.mktemp("python"), Path(sysconfig.get_path("purelib"))
    add_busybox(root)
    library = root / "usr/local/lib" / f"python{sysconfig.get_python_version()}"
    unneeded = shutil.ignore_patterns("site-packages", "test", "tests", "config-*", "__pycache__", "idlelib")
    shutil.copytree(sysconfig.get_path("stdlib"), library, ignore=unneeded)
    for name in ("numpy", "scipy", "nibabel", "packaging", "pip", "importlib_resources", "typing_extensions"):
        for path in packages.glob(f"{name}*"):
            (library / "site-packages").mkdir(exist_ok=True)
            copy = shutil.copy if path.is_file() else lambda *paths: shutil.copytree(*paths, ignore=unneeded)
            copy(path, library / "site-packages" / path.name)
    (root / "usr/local/bin").mkdir()
    interpreter = Path(sys.executable).resolve()
    shutil.copy(interpreter, root / "usr/local/bin/python3")
    binaries = [
        interpreter,
        *Path(sysconfig.get_path("stdlib")).glob("lib-dynload/*.so"),
        *packages.glob("numpy/_core/*.so"),
    ]
    linked = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout.split()
    for path in {Path(word) for word in linked if word.startswith("/") and not word.endswith(":")}:
        (root / path.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, root / path.relative_to("/"))
    for name in ("libpthread.so.0", "libdl.so.2", "librt.so.1"):
        shutil.copy(next(Path("/lib").glob(f"*/{name}")), root / "lib")
    return podman.import_folder(
        root, "--change=ENV PATH=/usr/local/bin:/bin", "--change=ENV PYTHONHOME=/usr/local"
    )


def add_busybox(root):
    (root / "bin").mkdir()
    shutil.copy(shutil.which("busybox"), root / "bin")
    for name in set(subprocess.check_output(["busybox", "--list"], text=True).split()) - {"busybox"}:
        (root / "bin" / name).symlink_to("busybox")

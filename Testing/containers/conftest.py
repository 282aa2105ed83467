"""Podman, and images that are made from this machine's own programs, so that no registry is needed."""

import shutil
import subprocess
import sys
import sysconfig
import uuid
from pathlib import Path

import pytest

# Enough for Podman inside a sandbox that has neither crun's features nor high resource limits.
SETTINGS = """
[engine]
runtime = "runc"
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
"""
STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
SITE_PACKAGES = Path(sysconfig.get_path("purelib"))
INTERPRETER = Path(sys.executable).resolve()
PACKAGES = "numpy", "scipy", "nibabel", "packaging", "pip", "importlib_resources", "typing_extensions"
UNNEEDED = shutil.ignore_patterns("site-packages", "test", "tests", "config-*", "__pycache__", "idlelib")


class Podman:
    """Calls Podman, and remembers the images to remove afterwards."""

    def __init__(self):
        self.images = []

    def __call__(self, *arguments, **options):
        words = [str(argument) for argument in arguments]
        answer = subprocess.run(["podman", *words], capture_output=True, text=True, check=False, **options)
        assert answer.returncode == 0, answer.stdout + answer.stderr
        return answer.stdout

    def new_image_name(self):
        name = f"localhost/challenge-eval-test-{uuid.uuid4().hex[:8]}"
        self.images.append(name)
        return name

    def import_folder(self, root, *options):
        """Makes an image that has this folder as its root, and returns its name."""
        name = self.new_image_name()
        (root / "unique").write_text(name)  # or tests that run at once would share one image
        with subprocess.Popen(["tar", "-C", root, "-c", "."], stdout=subprocess.PIPE) as tar:
            self("import", *options, "-", name, stdin=tar.stdout)
        return name

    def containers_of(self, image, *options):
        """The ids of its running containers; with --all, of its stopped ones too."""
        return self("ps", "--quiet", f"--filter=ancestor={image}", *options).split()


@pytest.fixture(scope="module")
def podman(tmp_path_factory):
    for program in ("podman", "runc", "busybox"):
        if not shutil.which(program):
            pytest.skip("no podman, runc and busybox")
    settings = tmp_path_factory.mktemp("podman") / "containers.conf"
    settings.write_text(SETTINGS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_CONF", str(settings))
        engine = Podman()
        yield engine
        engine("rmi", "--force", *reversed(engine.images))  # each before the one that it was built on


@pytest.fixture(scope="module")
def shell_image(podman, tmp_path_factory):
    root = tmp_path_factory.mktemp("busybox")
    add_busybox(root)
    return podman.import_folder(root)


@pytest.fixture(scope="module")
def python_image(podman, tmp_path_factory):
    """This Python with NumPy, SciPy and NiBabel, in place of a base image from a registry."""
    root = tmp_path_factory.mktemp("python")
    add_busybox(root)
    add_python(root / "usr/local")
    add_shared_libraries(root)
    return podman.import_folder(
        root, "--change=ENV PATH=/usr/local/bin:/bin", "--change=ENV PYTHONHOME=/usr/local"
    )


def add_busybox(root):
    programs = root / "bin"
    programs.mkdir()
    shutil.copy(shutil.which("busybox"), programs)
    names = subprocess.check_output(["busybox", "--list"], text=True).split()
    for name in set(names) - {"busybox"}:
        (programs / name).symlink_to("busybox")


def add_python(prefix):
    library = prefix / "lib" / f"python{sysconfig.get_python_version()}"
    shutil.copytree(STANDARD_LIBRARY, library, ignore=UNNEEDED)
    packages = library / "site-packages"
    packages.mkdir()
    for name in PACKAGES:
        for path in SITE_PACKAGES.glob(f"{name}*"):
            if path.is_file():
                shutil.copy(path, packages)
            else:
                shutil.copytree(path, packages / path.name, ignore=UNNEEDED)
    (prefix / "bin").mkdir()
    shutil.copy(INTERPRETER, prefix / "bin/python3")


def add_shared_libraries(root):
    binaries = [
        INTERPRETER,
        *STANDARD_LIBRARY.glob("lib-dynload/*.so"),
        *SITE_PACKAGES.glob("numpy/_core/*.so"),
    ]
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True, check=False).stdout
    for word in set(listing.split()):
        is_heading = word.endswith(":")
        if word.startswith("/") and not is_heading:
            copy = root / word.removeprefix("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(word, copy)
    # Wheels may link to these, though the binaries above do not.
    for name in ("libpthread.so.0", "libdl.so.2", "librt.so.1"):
        shutil.copy(next(Path("/lib").glob(f"*/{name}")), root / "lib")

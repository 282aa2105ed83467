"""The layers of the library, and what the extension installs."""

import ast
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from support.cases import moved, run_python, save_challenge
from support.data import ROOT

LIBRARY = ROOT / "ChallengeEvalLib"
# Each may import only from those before it.
LAYERS = (
    "base",
    "geometry",
    "metrics",
    "protocols",
    "results",
    "formats",
    "cases",
    "scoring",
    "batch",
    "analysis",
    "report",
    "agreement",
    "api",
    "review",
    "containers",
    "demo",
    "scene",
    "cli",
)

# What `find_package(Slicer)` brings, reduced to where its macro installs the files.
SLICER_CONFIG = """
foreach(name Slicer_USE_FILE Slicer_EXTENSION_GENERATE_CONFIG Slicer_EXTENSION_CPACK)
  set(${name} ${CMAKE_CURRENT_LIST_DIR}/empty.cmake)
endforeach()
function(slicerMacroBuildScriptedModule)
  cmake_parse_arguments(MY "" NAME "SCRIPTS;RESOURCES" ${ARGN})
  foreach(file ${MY_SCRIPTS} ${MY_RESOURCES})
    if(IS_ABSOLUTE ${file} OR file MATCHES "^\\\\.\\\\.")
      message(FATAL_ERROR "Slicer would misplace ${file}")
    endif()
    get_filename_component(folder ${file} DIRECTORY)
    install(FILES ${file} DESTINATION modules/${folder})
  endforeach()
endfunction()
"""
WITH_SLICERS_PACKAGES = """
import importlib.machinery, pathlib, sys
sys.path[:] = [path for path in sys.path if not (pathlib.Path(path) / "ChallengeEvalLib").is_dir()]
from support.application import Application
bundled = set("numpy scipy SimpleITK pydicom PIL packaging requests charset_normalizer".split())
bundled |= {"vtk", "vtkmodules", "slicer"}
def find_spec(name, path=None, target=None, find=importlib.machinery.PathFinder.find_spec):
    spec = find(name, path, target)
    is_installed = spec and "site-packages" in (spec.origin or "")
    return None if is_installed and name.split(".")[0] not in bundled | {"PySide6", "shiboken6"} else spec
importlib.machinery.PathFinder.find_spec = find_spec
for name in [name for name in sys.modules if name.split(".")[0] in ("matplotlib", "jinja2", "tqdm")]:
    del sys.modules[name]
app = Application(pathlib.Path("installed/modules").absolute())
app.fill(reference="reference/c1.nii.gz", prediction="teams/a")
app.click("evaluateButton")
app.click_and_pick_folder("exportButton", "out")
app.samples["Synthetic prostates"]()
print("RESULT", sys.modules["ChallengeEvalLib"].__file__, app.installed, app.ui.worklistTable.rowCount)
"""


def imported_layers(path):
    package = path.relative_to(LIBRARY).parts[:-1]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.level == len(package) + 1:
            yield from [node.module.split(".")[0]] if node.module else (alias.name for alias in node.names)


def test_imports_point_one_way():
    for path in LIBRARY.rglob("*.py"):
        layer = path.relative_to(LIBRARY).parts[0].removesuffix(".py")
        if not layer.startswith("__"):
            assert set(imported_layers(path)) <= set(LAYERS[: LAYERS.index(layer) + 1]), path
        assert "import qt" not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "import ChallengeEvalLib as ce; ce.evaluate, ce.score_arrays",
            "vtk slicer qt cupy matplotlib openpyxl scipy.ndimage scipy.spatial scipy.special",
        ),
        ("from ChallengeEvalLib.cli import main; main(['--help'])", "numpy scipy"),
    ],
)
def test_heavy_packages_load_only_when_needed(code, unwanted):
    status, output = run_python(
        "-c", f"{code}; import sys; print(sorted({set(unwanted.split())} & set(sys.modules)))"
    )
    assert status == 0
    assert output.splitlines()[-1] == "[]"


@pytest.mark.skipif(not shutil.which("cmake"), reason="no cmake")
def test_the_installed_extension_is_complete_and_needs_only_what_slicer_bundles():
    pytest.importorskip("slicer")
    Path("SlicerConfig.cmake").write_text(SLICER_CONFIG)
    Path("empty.cmake").touch()
    for arguments in (
        ["-S", ROOT, "-B", "build", f"-DSlicer_DIR={Path.cwd()}"],
        ["--install", "build", "--prefix", "installed"],
    ):
        subprocess.run(["cmake", *arguments], check=True, capture_output=True)
    installed = Path("installed/modules").absolute()

    def files(root, *folders):
        return {
            p.relative_to(root)
            for f in folders
            for p in (root / f).rglob("*")
            if p.is_file() and p.suffix != ".pyc"
        }

    needed = files(ROOT, "ChallengeEvalLib", "Resources/Icons", "Resources/Scripts", "Resources/UI")
    needed.add(Path("LICENSE"))
    assert files(installed, "") == needed | files(ROOT / "ChallengeEval", "") - {Path("CMakeLists.txt")}
    assert [path.name for path in installed.glob("*.py")] == ["ChallengeEval.py"]
    save_challenge({"a": lambda _: moved()})
    output = run_python("-c", WITH_SLICERS_PACKAGES)[1]
    assert f"RESULT {installed / 'ChallengeEvalLib/__init__.py'} ['jinja2 matplotlib'] 50" in output, output
    assert Path("out/scores.csv").is_file()
    assert not Path("out/report.html").is_file()


def test_dropping_the_folder_on_slicer_finds_the_module():
    """Slicer parses the file, and wants a top-level class with a bare base name."""
    tree = ast.parse((ROOT / "ChallengeEval/ChallengeEval.py").read_bytes())
    classes = {node.name: ast.unparse(node.bases[0]) for node in tree.body if isinstance(node, ast.ClassDef)}
    assert classes["ChallengeEval"] == "ScriptedLoadableModule"
    assert not (ROOT / "ChallengeEval/__init__.py").exists()
    entry = json.loads((ROOT / "Resources/ExtensionsIndex/ChallengeEval.json").read_bytes())
    assert entry.keys() >= {"$schema", "category", "scm_url"}


def test_the_screenshot_is_in_a_format_that_the_extensions_index_takes():
    with Image.open(ROOT / "Resources/ExtensionsIndex/screenshot.jpg") as screenshot:
        assert screenshot.format == "JPEG"

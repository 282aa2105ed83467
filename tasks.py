"""Sets up `.venv` if need be, and runs a task in it: python tasks.py TASK [ARGUMENTS]"""

import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# Each task's extras, and what it runs.
TASKS = {
    "demo": ("slicer", [["ChallengeEvalLib", "demo"]]),
    "test": ("dev", [["pytest", "-n", "auto", "--maxprocesses", "4"]]),
    "lint": ("dev", [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]),
    "benchmark": ("dev,peers", [["benchmarks"]]),
    "gpu": ("cuda12,test", [["pytest", "Testing/metrics", "--gpu"], ["benchmarks", "gpu"]]),
    "desktop": ("test", [["desktop"]]),
    "pictures": ("test", [["pictures"]]),
}


def install(extras: str) -> None:
    wanted = f"{extras} {tomllib.loads((ROOT / 'pyproject.toml').read_text(encoding='utf-8'))['project']}"
    stamp = FOLDER / f"installed-{extras}.txt"
    if not PYTHON.exists():
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
        subprocess.run(
            [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[{extras}]"], check=True
        )
        stamp.write_text(wanted, encoding="utf-8")


def main(task: str = "", *arguments: str) -> int:
    if task not in TASKS:
        sys.exit(f"Usage: python tasks.py {'|'.join(TASKS)} [ARGUMENTS]")
    if sys.version_info[:2] not in ((3, 11), (3, 12)):
        sys.exit("These tasks need Python 3.11 or 3.12, as slicer-core does.")
    extras, commands = TASKS[task]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "Testing")}
    try:
        install(extras)
        for command in commands:
            folder = None if task == "demo" else ROOT
            subprocess.run([PYTHON, "-m", *command, *arguments], cwd=folder, env=environment, check=True)
    except subprocess.CalledProcessError as error:
        return error.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

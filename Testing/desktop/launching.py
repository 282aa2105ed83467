"""Starts desktop Slicer with a private profile."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_LONGEST_SECONDS = 1200


class Slicer:
    """The maintainer's settings, modules and packages are neither read nor changed."""

    def __init__(self, executable, work):
        path = Path(executable).expanduser().absolute()
        self._executable = path / "Contents/MacOS/Slicer" if path.suffix == ".app" else path
        if not self._executable.is_file():
            sys.exit(f"{executable}: give the path of Slicer's launcher.")
        self.work = work
        self._has_started = False
        for name in ("home", "packages", "runtime"):
            (work / name).mkdir(mode=0o700)

    def run_steps(self, module, function, with_extension=True):
        """Runs `function(user)` of that module in a window. Returns the exit status and the output."""
        extension = ["--additional-module-paths", ROOT / "ChallengeEval"] if with_extension else []
        script = Path(__file__).with_name("inside.py")
        return self.run(*extension, "--python-script", script, module, function, self.work)

    def run(self, *arguments):
        # The first start clears the temporary settings. Later ones find what it left, as after a restart.
        settings = ["--disable-settings", *(["--keep-temporary-settings"] if self._has_started else [])]
        self._has_started = True
        command = [self._executable, "--no-splash", "--ignore-slicerrc", *settings, *arguments]
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            if not shutil.which("xvfb-run"):
                sys.exit("There is no display. Install xvfb.")
            command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24", *command]
        finished = subprocess.run(
            list(map(str, command)),
            env=self._environment(),
            cwd=self.work,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=_LONGEST_SECONDS,
            check=False,
        )
        return finished.returncode, finished.stdout

    def _environment(self):
        home = self.work / "home"
        private = {
            "HOME": home,
            "XDG_CONFIG_HOME": home / ".config",
            "XDG_CACHE_HOME": home / ".cache",
            "XDG_RUNTIME_DIR": self.work / "runtime",
            "PIP_TARGET": self.work / "packages",
        }
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return environment | {name: str(path) for name, path in private.items()}

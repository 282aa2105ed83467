"""The script that Slicer runs: MODULE FUNCTION FOLDER. It always ends the application."""

import faulthandler
import importlib
import sys
import traceback
from pathlib import Path

import qt
import slicer

faulthandler.enable(2)  # so that a crash says where it happened
module_name, function_name, folder = sys.argv[1:4]
sys.path += [str(Path(__file__).resolve().parents[1]), str(Path(folder, "packages"))]


def run():
    from desktop.user import User

    try:
        user = User(Path(folder))
        getattr(importlib.import_module(module_name), function_name)(user)
        user.quit()
    except BaseException:
        traceback.print_exc()
        slicer.util.mainWindow().grab().save(str(Path(folder, "failure.png")))
        slicer.util.exit(1)


qt.QTimer.singleShot(0, run)  # once Slicer has finished starting

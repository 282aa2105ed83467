"""Runs the named parts, or all that need no GPU."""

import multiprocessing
import platform
import sys

from support.data import DATA

from . import arrays, challenge, gpu, growth, lesions, reviewing, surfaces, targets

PARTS = [arrays.peers, arrays.memory, challenge.start, reviewing.review, reviewing.ct, growth.growth]
if DATA.is_dir():
    PARTS += [challenge.batch, challenge.scaling, targets.targets, surfaces.kidneys, lesions.brats]

if __name__ == "__main__":
    print(f"{platform.platform()}, Python {platform.python_version()}", flush=True)
    by_name = {part.__name__: part for part in (*PARTS, gpu.gpu)}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"No part {', '.join(unknown)}. The parts are {', '.join(by_name)}.")
    for part in [by_name[name] for name in sys.argv[1:]] or PARTS:
        # In a fresh process, or it would inherit an earlier part's peak of memory.
        process = multiprocessing.get_context("spawn").Process(target=part)
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(process.exitcode)

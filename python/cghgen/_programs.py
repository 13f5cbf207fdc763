"""The commands that pip installs, each of which becomes the program of its name."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def _become(name: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "bin" / name, [name, *sys.argv[1:]])


def cgh_gen() -> NoReturn:
    _become("cgh-gen")


def cgh_reconstruct() -> NoReturn:
    _become("cgh-reconstruct")


def hifft_bench() -> NoReturn:
    _become("hifft-bench")

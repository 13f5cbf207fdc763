"""The commands that pip installs, each of which becomes the program of its name."""

import ctypes
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn


def _become(name: str) -> NoReturn:
    program = Path(__file__).parent / "bin" / name
    if sys.platform == "win32":
        # A process cannot be replaced here. Ctrl-C reaches both, and this one waits for the other.
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: None)
        sys.exit(ctypes.c_int32(subprocess.call([f"{program}.exe", *sys.argv[1:]])).value)
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [name, *sys.argv[1:]])


def cgh_gen() -> NoReturn:
    _become("cgh-gen")


def cgh_reconstruct() -> NoReturn:
    _become("cgh-reconstruct")


def hifft_bench() -> NoReturn:
    _become("hifft-bench")

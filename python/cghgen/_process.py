"""What all the jobs of a process share: a workspace and the programs' cache folder."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable

from ._library import call, lib


def after_fork(forget: Callable[[], object]) -> None:
    """Has a child call this when it is forked, which on Windows never happens."""
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=forget)


@functools.cache
def workspace() -> int | None:
    """Keeps the GPU, FFT plans and buffers from one job to the next, until the process ends."""
    made = ctypes.c_void_p()
    call(lib.cgh_workspace_create, made)
    return made.value


# The parent's is left alone: a thread that the child lacks may hold it, and CUDA does not survive.
after_fork(workspace.cache_clear)


def _cache_folder() -> bytes | None:
    """The folder that the programs choose, or None if it cannot be written."""
    if sys.platform == "win32":
        usual = os.environ.get("LOCALAPPDATA")
    else:
        usual = (home := os.environ.get("HOME")) and os.path.join(home, ".cache")
    caches = os.environ.get("XDG_CACHE_HOME") or usual
    if not caches:
        return None
    folder = os.path.abspath(os.path.join(caches, "cgh"))
    with contextlib.suppress(OSError):
        os.makedirs(folder, 0o700)
    return os.fsencode(folder) if os.access(folder, os.W_OK | os.X_OK) else None


CACHE_FOLDER = _cache_folder()

"""Runs one job of the C library, with its options, messages, progress and cancelling."""

import ctypes
import logging
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from . import _library, _process, _values
from ._bar import Bar
from ._errors import Error, HologramWarning

Device = Literal["auto", "cpu", "gpu", "hybrid"]


class Options(TypedDict, total=False):
    """The keywords that say how a job runs. None of them changes what it computes.

    device: "auto" (the default), "cpu", "gpu" or "hybrid".
    threads: How many CPU threads. By default there is one for each processor.
    memory, gpu_memory: The job's limits, in bytes or as text such as "800M". By default it may
        take what is free.
    scratch: A folder, or several, for what does not fit in memory.
    progress: True (the default) shows a bar for a long job in a terminal or a notebook, and False
        shows none. A function gets the fraction done, and cancels the job by raising an exception.
    """

    device: Device
    threads: int | None
    memory: int | str | None
    gpu_memory: int | str | None
    scratch: _values.FilePath | Sequence[_values.FilePath] | None
    progress: bool | Callable[[float], object]


_PACKAGE = os.path.dirname(__file__) + os.sep
_LOG = logging.getLogger("cghgen")


def _c_list(texts: Sequence[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(texts) + 1))(*texts)


# Every other member that a message can name has the name of its keyword.
_OPTION_NAMES = _c_list([b"distances", b"`distance`", b"eyes", b"`eye`"])


def _warn(text: str) -> None:
    """Warns at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, HologramWarning, stacklevel=level)


def _folders(name: str, value: Any) -> object:  # noqa: ANN401
    folders = value if _values.is_several(value) else [value]
    return _c_list([_values.path(name, folder) for folder in folders])


# By the keyword, which is also the name of the member.
_READERS: dict[str, Callable[[str, Any], object]] = {
    "device": _values.device,
    "threads": _values.whole,
    "memory": _values.size,
    "gpu_memory": _values.size,
    "scratch": _folders,
}


class Job:
    """Options for the library, and what it said during the last call that had them."""

    answer: bytes | None = None
    report: bytes | None = None
    is_done = False  # the library has succeeded, whatever was raised afterwards
    _progress: bool | Callable[[float], object] = True
    _bar: Bar | None = None
    _caption = b""

    def __init__(self, options: Mapping[str, Any], mirror: bool = False) -> None:
        self._c = _library.COptions.from_buffer_copy(_DEFAULTS)
        self._c.mirror = bool(mirror)
        for name, value in options.items():
            if name == "progress":
                self._progress = value
            elif name not in _READERS:
                raise TypeError(f"got an unexpected keyword argument {name!r}")
            elif value is not None:
                setattr(self._c, name, _READERS[name](name, value))

    def run(self, function: Any, *arguments: object, reports: bool = False) -> None:  # noqa: ANN401
        """Calls a function whose last arguments are the options and the error."""
        self._c.context = id(self)  # with no reference, so that nothing waits for the collector
        self._c.workspace = _process.workspace()
        self._c.sends_report = reports
        self._warnings: list[str] = []
        self._raised: BaseException | None = None
        self._thread, self._started = threading.get_ident(), time.monotonic()
        # Ctrl-C can strike as a callback begins, before any `try`. ctypes would print it and go on.
        self._outer_hook = sys.unraisablehook
        takes_signals = self._thread == threading.main_thread().ident
        try:
            if takes_signals:
                sys.unraisablehook = self._catch_stray
            _library.call(function, *arguments, self._c)
            self.is_done = True
        except Error:
            if self._raised is None:
                raise
        finally:
            if takes_signals:
                sys.unraisablehook = self._outer_hook
            if self._bar:
                self._bar.close()
                self._bar = None
        if self._raised is not None:
            try:
                raise self._raised
            finally:
                self._raised = None  # its traceback holds this job
        self._give_warnings()
        if callable(self._progress):
            self._progress(1.0)

    def _catch_stray(self, stray: "sys.UnraisableHookArgs") -> None:
        trace = stray.exc_traceback
        is_ours = trace is not None and trace.tb_frame.f_code in _CALLBACKS
        if is_ours or isinstance(stray.exc_value, KeyboardInterrupt):
            self._raised = self._raised or stray.exc_value
        else:
            self._outer_hook(stray)

    def _give_warnings(self) -> None:
        while self._warnings:
            _warn(self._warnings.pop(0))

    def _on_message(self, kind: int, text: bytes) -> None:
        try:
            if kind == _library.ANSWER:
                self.answer = text
            elif kind == _library.REPORT:
                self.report = text
            elif kind == _library.CAPTION:
                self._caption = text
            elif kind == _library.WARNING:
                self._warnings.append(text.decode(errors="replace"))
                # At once, since a long job may be worth stopping. Only this thread has the caller.
                if threading.get_ident() == self._thread:
                    self._give_warnings()
            elif _LOG.isEnabledFor(logging.INFO):
                _LOG.info("%s", text.decode(errors="replace"))
        except BaseException as raised:
            self._raised = self._raised or raised

    def _tell(self, fraction: float) -> None:
        if callable(self._progress):
            if fraction < 1:  # that comes once, when all is done
                self._progress(fraction)
        elif self._progress:
            self._bar = self._bar or Bar(self._started)
            self._bar.show(fraction, self._caption.decode(errors="replace"))

    def _on_progress(self, fraction: float) -> bool:
        try:
            if self._raised is None:
                self._tell(fraction)
        except BaseException as raised:
            self._raised = raised
        return self._raised is not None


_CALLBACKS = (Job._on_message.__code__, Job._on_progress.__code__)
_DEFAULTS = _library.COptions(
    struct_size=ctypes.sizeof(_library.COptions),
    cache_folder=_process.CACHE_FOLDER,
    message=_library.MessageFunction(Job._on_message),
    progress=_library.ProgressFunction(Job._on_progress),
    option_names=_OPTION_NAMES,
    # Each call takes the interpreter lock. This also keeps them on the thread that sees Ctrl-C.
    progress_interval=0.05,
)

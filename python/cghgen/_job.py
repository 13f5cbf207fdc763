"""Runs one job of the C library, with its options, messages, progress and cancelling."""

import ctypes
import logging
import os
import sys
import threading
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
    memory, gpu_memory: Limits, as bytes or as text such as "800M". The default is what is free.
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


_KEYWORDS = frozenset(Options.__annotations__)
_PACKAGE = os.path.dirname(__file__) + os.sep
_LOG = logging.getLogger("cghgen")


def _c_list(texts: Sequence[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    return (ctypes.c_char_p * (len(texts) + 1))(*texts)


# Every other member that a message can name has the name of its keyword.
_OPTION_NAMES = _c_list([b"distances", b"`distance`"])


def _warn(text: str) -> None:
    """Warns at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, HologramWarning, stacklevel=level)


class Job:
    """The options of one call, and what the library said during it."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        for keyword in options.keys() - _KEYWORDS:
            raise TypeError(f"got an unexpected keyword argument {keyword!r}")
        self.answer: bytes | None = None
        self.report: bytes | None = None
        self._caption = ""
        self._warnings: list[str] = []
        self._raised: BaseException | None = None
        self._thread = threading.get_ident()

        progress = options.get("progress", True)
        self._listener = progress if callable(progress) else None
        self._bar = Bar() if progress and not self._listener else None

        self._c = c = _library.COptions.from_buffer_copy(_DEFAULTS)
        c.context = id(self)  # with no reference, so that nothing waits for the collector
        c.workspace = _process.workspace()
        c.cache_folder = _process.cache_folder()
        c.device = _values.device(options.get("device", "auto"))
        if (threads := options.get("threads")) is not None:
            c.threads = _values.whole("threads", threads, most=4096)
        for limit in ("memory", "gpu_memory"):
            if options.get(limit) is not None:
                setattr(c, limit, _values.size(limit, options[limit]))
        if (scratch := options.get("scratch")) is not None:
            folders = scratch if _values.is_several(scratch) else [scratch]
            c.scratch = _c_list([_values.path("scratch", folder) for folder in folders])

    def run(self, function: Any, *arguments: object, reports: bool = False) -> None:  # noqa: ANN401
        """Calls a function whose last arguments are the options and the error."""
        self._c.sends_report = reports
        # Ctrl-C can strike as a callback begins, before any `try`. ctypes would print it and go on.
        self._outer_hook = sys.unraisablehook
        takes_signals = threading.current_thread() is threading.main_thread()
        try:
            if takes_signals:
                sys.unraisablehook = self._catch_stray
            _library.call(function, *arguments, self._c)
        except Error:
            if self._raised is None:
                raise
        finally:
            if takes_signals:
                sys.unraisablehook = self._outer_hook
            if self._bar:
                self._bar.close()
        if self._raised is not None:
            try:
                raise self._raised
            finally:
                self._raised = None  # its traceback holds this job
        self._give_warnings()
        if self._listener:
            self._listener(1.0)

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
                self._caption = text.decode(errors="replace")
            elif kind == _library.WARNING:
                self._warnings.append(text.decode(errors="replace"))
                # At once, since a long job may be worth stopping. Only this thread has the caller.
                if threading.get_ident() == self._thread:
                    self._give_warnings()
            else:
                _LOG.info("%s", text.decode(errors="replace"))
        except BaseException as raised:
            self._raised = self._raised or raised

    def _on_progress(self, fraction: float) -> bool:
        try:
            if self._raised is None:
                if self._bar:
                    self._bar.show(fraction, self._caption)
                elif self._listener and fraction < 1:
                    self._listener(fraction)
        except BaseException as raised:
            self._raised = raised
        return self._raised is not None


_CALLBACKS = (Job._on_message.__code__, Job._on_progress.__code__)
_DEFAULTS = _library.COptions(
    struct_size=ctypes.sizeof(_library.COptions),
    message=_library.MessageFunction(Job._on_message),
    progress=_library.ProgressFunction(Job._on_progress),
    option_names=_OPTION_NAMES,
    # Each call takes the interpreter lock. This also keeps them on the thread that sees Ctrl-C.
    progress_interval=0.05,
)

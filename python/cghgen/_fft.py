"""The engine's 2D transform, for NumPy arrays."""

import ctypes
import os
import threading
from typing import TypeVar

import numpy as np

from . import _process, _values
from ._arrays import Array, check_on_host
from ._errors import InvalidError
from ._job import Device
from ._library import CEngineOptions, call, lib

_Matrix = TypeVar("_Matrix", bound=Array)

_PRECISIONS = {np.dtype(np.complex64): 0, np.dtype(np.complex128): 1}
_BEST_METHOD = 0
# Timing plans or compiling kernels takes about a second, once for each length.
_VALUES_WORTH_TUNING = 2**22


class _Engine:
    """The last call's engine, which keeps its plans and buffers. Threads take turns with it."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self.lock = threading.Lock()
        self._c = ctypes.c_void_p()
        self._key: object = None

    def get(self, device: int, threads: int, folder: bytes | None) -> ctypes.c_void_p:
        if self._key != (device, threads, folder):
            old, self._c, self._key = self._c, ctypes.c_void_p(), None
            lib.hifft_engine_destroy(old)
            options = CEngineOptions(ctypes.sizeof(CEngineOptions), device, threads)
            options.wisdom_folder = options.kernel_folder = folder
            call(lib.hifft_engine_create, options, self._c)
            self._key = (device, threads, folder)
        return self._c


_engine = _Engine()
os.register_at_fork(after_in_child=_engine.forget)


def _check(array: object) -> None:
    if not isinstance(array, np.ndarray):
        check_on_host("array", array)
        raise TypeError(f"array: found a {type(array).__name__}; expected a NumPy array")
    if array.dtype not in _PRECISIONS:
        problem = f"found {array.dtype}; expected complex64 or complex128"
    elif array.ndim != 2 or array.size == 0:
        problem = f"found the shape {array.shape}; expected two axes, neither of them empty"
    elif not (array.flags.c_contiguous and array.flags.aligned):
        problem = "expected aligned values in C order with no gaps, as array.copy() has"
    elif not array.flags.writeable:
        problem = "found a read-only array; expected one that can be changed"
    else:
        return
    raise InvalidError(f"array: {problem}, since the transform is in place")


def fft2(
    array: _Matrix, inverse: bool = False, *, device: Device = "auto", threads: int | None = None
) -> _Matrix:
    """Transforms a matrix in place, and returns it.

    The array is complex64 or complex128, in C order with no gaps. The signs and the order of the
    bins are NumPy's, but neither direction is scaled. Where there is a GPU, "auto" uses it and the
    CPU together.
    """
    _check(array)
    workers = (
        _values.device("device", device),
        0 if threads is None else _values.whole("threads", threads),
    )
    folder = _process.CACHE_FOLDER if array.size >= _VALUES_WORTH_TUNING else None
    precision, (height, width) = _PRECISIONS[array.dtype], array.shape
    matrix, plan = ctypes.c_void_p(), ctypes.c_void_p()
    with _engine.lock:
        engine = _engine.get(*workers, folder)
        try:
            call(lib.hifft_matrix_wrap, engine, precision, width, height, array.ctypes.data, matrix)
            call(lib.hifft_plan_create, matrix, bool(inverse), _BEST_METHOD, plan)
            call(lib.hifft_plan_execute, plan)
        finally:
            lib.hifft_plan_destroy(plan)
            lib.hifft_matrix_destroy(matrix)
    return array

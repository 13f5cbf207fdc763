"""The engine's 2D transform."""

import ctypes
import threading
from typing import Any, TypeVar

import numpy as np

from . import _gpu, _process, _values
from ._arrays import describe, is_tensor
from ._errors import InvalidError
from ._job import Device
from ._library import CArray, CEngineOptions, call, lib

_Matrix = TypeVar("_Matrix")

_PRECISIONS = {np.dtype(np.complex64): 0, np.dtype(np.complex128): 1}
_BEST_METHOD = 0
_GAPS = "expected aligned values in C order with no gaps, as array.copy() has"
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
_process.after_fork(_engine.forget)


def _describe(array: Any) -> CArray:  # noqa: ANN401
    if _gpu.holds(array):
        if is_tensor(array) and (array.requires_grad or array.is_conj() or array.is_neg()):
            raise _refusal("found a tensor with a gradient or a lazy sign; expected a plain one")
        return _gpu.describe("array", array)
    if not isinstance(array, np.ndarray):
        raise TypeError(
            f"array: found a {type(array).__name__}; expected a NumPy array, or one on a GPU"
        )
    if not array.flags.writeable:
        raise _refusal("found a read-only array; expected one that can be changed")
    if not array.flags.aligned or (array.size > 1 and not any(array.strides)):
        raise _refusal(_GAPS)
    return describe("array", array)


def _refusal(problem: str) -> InvalidError:
    return InvalidError(f"array: {problem}, since the transform is in place")


def _check(array: CArray) -> None:
    dtype, shape = np.dtype(array.dtype.decode()), tuple(array.shape[: array.axes])
    if dtype not in _PRECISIONS:
        raise _refusal(f"found {dtype}; expected complex64 or complex128")
    if len(shape) != 2 or 0 in shape:
        raise _refusal(f"found the shape {shape}; expected two axes, neither of them empty")
    packed = (shape[1] * dtype.itemsize, dtype.itemsize)
    if any(array.strides) and any(shape[i] > 1 and array.strides[i] != packed[i] for i in (0, 1)):
        raise _refusal(_GAPS)


def fft2(
    array: _Matrix, inverse: bool = False, *, device: Device = "auto", threads: int | None = None
) -> _Matrix:
    """Transforms a matrix in place, and returns it.

    The array is complex64 or complex128, in C order with no gaps. The signs and the order of the
    bins are NumPy's, but neither direction is scaled. Where there is a GPU, "auto" uses it and the
    CPU together. An array on the GPU is transformed there, once all earlier work is done.
    """
    own = _describe(array)
    _check(own)
    if own.on_gpu and device == "cpu":
        raise InvalidError("device: found 'cpu'; expected the GPU, where the array lies")
    workers = (
        _values.device("device", "gpu" if own.on_gpu and device == "auto" else device),
        0 if threads is None else _values.whole("threads", threads),
    )
    precision, (height, width) = _PRECISIONS[np.dtype(own.dtype.decode())], own.shape[:2]
    folder = _process.CACHE_FOLDER if height * width >= _VALUES_WORTH_TUNING else None
    matrix, plan = ctypes.c_void_p(), ctypes.c_void_p()
    with _engine.lock:
        engine = _engine.get(*workers, folder)
        try:
            call(lib.hifft_matrix_wrap, engine, precision, width, height, own.data, matrix)
            call(lib.hifft_plan_create, matrix, bool(inverse), _BEST_METHOD, plan)
            call(lib.hifft_plan_execute, plan)
        finally:
            lib.hifft_plan_destroy(plan)
            lib.hifft_matrix_destroy(matrix)
    return array

"""Passes arrays to the C library and back, without copies."""

import contextlib
import ctypes
import functools
import sys
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from . import _gpu
from ._errors import InvalidError
from ._library import MOST_AXES, AllocateFunction, CArray, lib

Array: TypeAlias = NDArray[Any]

# DLPack's numbers for plain memory, and for memory that CUDA or ROCm has pinned.
_HOST_MEMORY = (1, 3, 11)
# As arrays, Pillow's images of these modes would be misread as grey or RGB(A).
_PILLOW_MODES = {"P": "RGBA", "PA": "RGBA"} | dict.fromkeys(("CMYK", "YCbCr", "HSV", "LAB"), "RGB")


def is_array(value: object) -> bool:
    return any(
        hasattr(type(value), way) for way in ("__array__", "__array_interface__", "__dlpack__")
    )


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _plain_tensor(tensor: Any) -> Any:  # noqa: ANN401
    """With no gradient, no lazy sign, and a dtype that NumPy has."""
    if tensor.dtype == sys.modules["torch"].bfloat16:
        tensor = tensor.float()
    return tensor.detach().resolve_conj().resolve_neg()


def _convert(name: str, value: Any) -> Array:  # noqa: ANN401
    if is_tensor(value):
        return np.asarray(_plain_tensor(value).numpy(force=True))
    if hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] not in _HOST_MEMORY:
        raise InvalidError(f"{name}: found an array on a device; expected one in host memory")
    if isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
        raise InvalidError(f"{name}: found a masked array; expected a plain one, as filled() gives")
    if hasattr(value, "getpalette") and value.mode in _PILLOW_MODES:
        is_opaque = value.mode == "P" and "transparency" not in value.info
        value = value.convert("RGB" if is_opaque else _PILLOW_MODES[value.mode])
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    return np.asarray(value)


def as_array(name: str, value: object) -> Array:
    """NumPy's view of anything that holds numbers in host memory."""
    array = value if type(value) is np.ndarray else _convert(name, value)
    if array.dtype.kind not in "biufc":
        raise InvalidError(f"{name}: found an array of {array.dtype}; expected numbers")
    return array


def as_lent(name: str, value: object) -> Array:
    """The same, but an array on a GPU stays the kind that it is."""
    if type(value) is np.ndarray or not _gpu.holds(value):
        return as_array(name, value)
    return cast(Array, _plain_tensor(value) if is_tensor(value) else value)


def describe(name: str, array: Array) -> CArray:
    """The C library's view of the array, which keeps it alive."""
    if not isinstance(array, np.ndarray):
        return _gpu.describe(name, array)
    if array.ndim > MOST_AXES:
        raise InvalidError(f"{name}: found {array.ndim} axes; expected at most {MOST_AXES}")
    if not any(array.strides):
        array = array.copy()  # C would read the zeros of a broadcast as "no gaps"
    described = CArray(
        ctypes.sizeof(CArray),
        array.ctypes.data,
        array.dtype.str.encode(),
        array.ndim,
        array.shape,
        array.strides,
    )
    described.array = array
    return described


class Result:
    """Room that a C call makes. It lives as long as any array that looks at it."""

    def __init__(self) -> None:
        self.c = CArray(ctypes.sizeof(CArray))
        self._free = lib.cgh_array_free

    def __del__(self) -> None:
        self._free(self.c)

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "data": (self.c.data, False),
            "typestr": self.c.dtype.decode(),
            "shape": tuple(self.c.shape[: self.c.axes]),
        }

    def array(self) -> Array:
        return np.asarray(self)


@functools.cache
def _dtype_name(code: bytes) -> str:
    return np.dtype(code.decode()).name


class GpuResult:
    """Room on the GPU, which an array's own library makes once the C call knows the shape."""

    def __init__(self, like: Array, module: object, library: _gpu.Library) -> None:
        c = self.c = CArray(ctypes.sizeof(CArray), on_gpu=True)
        c.stream = _gpu.current_stream(module, library, like)
        made = self._made = list[Array]()

        # It refers to neither `c` nor `self`, since a cycle would keep the GPU's memory too long.
        def allocate(address: int) -> None:
            wanted = CArray.from_address(address)
            shape, dtype = tuple(wanted.shape[: wanted.axes]), _dtype_name(wanted.dtype)
            with contextlib.suppress(MemoryError, RuntimeError):  # the call then finds no room
                made.append(library.empty(module, like, shape, dtype))
                wanted.data = library.address(module, made[0])

        c.allocate = AllocateFunction(allocate)

    def array(self) -> Array:
        return self._made[0]


def result_like(*arrays: Array) -> Result | GpuResult:
    """On the GPU if one of the arrays is PyTorch's or CuPy's there."""
    for array in arrays:
        if not isinstance(array, np.ndarray) and (known := _gpu.library_of(array)):
            return GpuResult(array, *known)
    return Result()

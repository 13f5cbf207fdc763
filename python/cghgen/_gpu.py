"""Arrays on an NVIDIA GPU. Any library can lend one, and PyTorch and CuPy also take results."""

# The libraries are optional, so their arrays have no types here.
# ruff: noqa: ANN401

import ctypes
import sys
from collections.abc import Callable
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, NamedTuple

from ._errors import InvalidError
from ._library import MOST_AXES, CArray

# DLPack's numbers for CUDA's own and managed memory, for kinds of number, and for two streams.
_CUDA_MEMORY = (2, 13)
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_DEFAULT_STREAM, _NO_WAITING = 1, -1
# CUDA's handles up to this one name a default stream, and the first waits for them all.
_LAST_DEFAULT_STREAM = 2


class _DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("axes", c_int32),
        ("kind", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_uint64),
    ]


_open_capsule = ctypes.PYFUNCTYPE(POINTER(_DLTensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Library(NamedTuple):
    """What DLPack leaves to each library. Each function takes its module and one of its arrays."""

    array_type: str
    stream: Callable[[Any, Any], int]
    export: Callable[[Any, Any], object]  # with no waiting
    address: Callable[[Any, Any], int]
    empty: Callable[[Any, Any, tuple[int, ...], str], Any]
    packed: Callable[[Any, Any], Any]


_LIBRARIES = {
    "torch": Library(
        "Tensor",
        lambda torch, like: torch.cuda.current_stream(like.get_device()).cuda_stream,
        lambda torch, array: torch.utils.dlpack.to_dlpack(array),
        lambda torch, array: array.data_ptr(),
        lambda torch, like, shape, dtype: like.new_empty(shape, dtype=getattr(torch, dtype)),
        lambda torch, array: array.contiguous(),
    ),
    "cupy": Library(
        "ndarray",
        lambda cupy, like: cupy.cuda.get_current_stream().ptr,
        lambda cupy, array: array.__dlpack__(stream=_NO_WAITING),
        lambda cupy, array: array.data.ptr,
        lambda cupy, like, shape, dtype: cupy.empty(shape, dtype),
        lambda cupy, array: cupy.ascontiguousarray(array),
    ),
}


def library_of(array: object) -> tuple[Any, Library] | None:
    for name, library in _LIBRARIES.items():
        module = sys.modules.get(name)
        if module is not None and isinstance(array, getattr(module, library.array_type)):
            return module, library
    return None


def holds(value: Any) -> bool:
    if hasattr(value, "is_cuda"):  # PyTorch's own answer is ten times as quick
        return bool(value.is_cuda)
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _CUDA_MEMORY


def packed(array: Any) -> Any:
    """In C order with no gaps, if its library is known."""
    known = library_of(array)
    return known[1].packed(known[0], array) if known else array


def _dtype(name: str, tensor: _DLTensor) -> bytes:
    if tensor.kind not in _KINDS or tensor.lanes != 1:
        raise InvalidError(f"{name}: found a dtype that NumPy lacks; expected one such as float32")
    return f"{'|' if tensor.bits == 8 else '<'}{_KINDS[tensor.kind]}{tensor.bits // 8}".encode()


def current_stream(module: object, library: Library, like: object) -> int:
    stream = library.stream(module, like)
    return stream if stream > _LAST_DEFAULT_STREAM else 0


def describe(name: str, array: Any) -> CArray:
    """The C library's view of the array, in the order of the stream that is current now."""
    known = library_of(array)
    capsule = (
        known[1].export(known[0], array) if known else array.__dlpack__(stream=_DEFAULT_STREAM)
    )
    tensor = _open_capsule(capsule, b"dltensor").contents
    axes, size = tensor.axes, tensor.bits // 8
    if axes > MOST_AXES:
        raise InvalidError(f"{name}: found {axes} axes; expected at most {MOST_AXES}")
    shape = tuple(tensor.shape[:axes])
    strides = tuple(size * step for step in tensor.strides[:axes]) if tensor.strides else ()
    if strides and not any(strides) and min(shape) > 0 and max(shape) > 1:
        if not known:
            raise InvalidError(f"{name}: found one number broadcast to an array; expected a copy")
        return describe(name, packed(array))  # C would read the zeros as "no gaps"
    described = CArray(
        ctypes.sizeof(CArray),
        (tensor.data or 0) + tensor.offset,
        _dtype(name, tensor),
        axes,
        shape,
        strides,
        True,
        current_stream(*known, array) if known else 0,
    )
    described.array = capsule  # it keeps the memory, and gives it back when it goes
    return described

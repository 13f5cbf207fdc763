"""Loads the C library, and declares what we use of cgh.h and hifft.h."""

import ctypes
import os
from ctypes import POINTER, Structure, c_char, c_char_p, c_double, c_int, c_int64, c_size_t
from ctypes import c_void_p as handle
from pathlib import Path
from typing import Any

from ._errors import Error, InvalidError, NoRoomError

MOST_AXES = 8
DEVICES = {"auto": 0, "cpu": 1, "gpu": 2, "hybrid": 3}
WARNING, NOTE, ANSWER, ERROR, CAPTION, REPORT = range(6)

MessageFunction = ctypes.CFUNCTYPE(None, ctypes.py_object, c_int, c_char_p)
ProgressFunction = ctypes.CFUNCTYPE(c_int, ctypes.py_object, c_double)


class CError(Structure):
    """cgh_error. It also has room for a hifft_error."""

    _fields_ = [("message", c_char * 2048)]


class COptions(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("device", c_int),
        ("schedule", c_int),
        ("threads", c_int),
        ("dry_run", c_int),
        ("memory", c_int64),
        ("gpu_memory", c_int64),
        ("report_path", c_char_p),
        ("cache_folder", c_char_p),
        ("message", MessageFunction),
        ("progress", ProgressFunction),
        ("context", handle),
        ("tile", c_int64),
        ("workspace", handle),
        ("scratch", POINTER(c_char_p)),
        ("resume", c_int),
        ("ranks", handle),
        ("option_names", POINTER(c_char_p)),
        ("sends_report", c_int),
        ("progress_interval", c_double),
        ("mirror", c_int),
    ]


AllocateFunction = ctypes.CFUNCTYPE(None, handle)


class CArray(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("data", handle),
        ("dtype", c_char * 8),
        ("axes", c_int),
        ("shape", c_int64 * MOST_AXES),
        ("strides", c_int64 * MOST_AXES),
        ("on_gpu", c_int),
        ("stream", handle),
        ("allocate", AllocateFunction),
    ]


class CHologram(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("path", c_char_p),
        ("levels", POINTER(CArray)),
        ("recipe", c_char_p),
    ]


class CView(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("distances", POINTER(c_double)),
        ("distance_count", c_size_t),
        ("region", c_int64 * 4),
        ("max_size", c_int64),
        ("field", c_int),
        ("bits", c_int),
        ("encoding", c_char_p),
        ("pitch", c_double * 2),
        ("wavelength", c_double),
        ("angle", POINTER(c_double)),
        ("viewpoint", POINTER(c_double)),
        ("aperture", c_double),
        ("as_lit", c_int),
        ("compare", c_char_p),
        ("iris", c_double),
        ("oversample", c_int),
        ("focal_length", c_double),
        ("far_field", c_int),
        ("eyes", POINTER(c_double)),
        ("eye_count", c_size_t),
        ("pupil", c_double),
        ("spectrum", c_double),
    ]


class CFreeSpace(Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("distance", c_double),
        ("pitch", c_double * 2),
        ("wavelength", c_double),
        ("padding", c_char_p),
        ("no_band_limit", c_int),
    ]


class CEngineOptions(Structure):
    """hifft_options."""

    _fields_ = [
        ("struct_size", c_size_t),
        ("device", c_int),
        ("threads", c_int),
        ("gpu_memory", c_int64),
        ("wisdom_folder", c_char_p),
        ("ranks", handle),
        ("kernel_folder", c_char_p),
    ]


_made, _array, _options = POINTER(handle), POINTER(CArray), POINTER(COptions)
_hologram = POINTER(CHologram)

# Each of these takes an error last, and returns a status.
_FALLIBLE: dict[str, list[Any]] = {
    "cgh_parse_length": [c_char_p, POINTER(c_double)],
    "cgh_workspace_create": [_made],
    "cgh_scene_load": [c_char_p, POINTER(c_char_p), c_size_t, _made],
    "cgh_scene_parse": [c_char_p, _made],
    "cgh_scene_bind_array": [handle, c_char_p, _array],
    "cgh_render": [handle, c_char_p, _options],
    "cgh_render_array": [handle, _array, _options],
    "cgh_describe": [c_char_p, _options],
    "cgh_hologram_read": [_hologram, _array, _options],
    "cgh_hologram_save": [_hologram, c_char_p, _options],
    "cgh_hologram_refocus": [_hologram, POINTER(CView), c_char_p, _array, _options],
    "cgh_propagate": [_array, POINTER(CFreeSpace), _array, _options],
    "cgh_optimizer_create": [handle, _made],
    "cgh_optimizer_run": [handle, c_int, _array, _options],
    "cgh_optimizer_update": [handle, handle],
    "cgh_optimizer_feed_back": [handle, _array, c_double],
    "hifft_engine_create": [POINTER(CEngineOptions), _made],
    "hifft_matrix_wrap": [handle, c_int, c_int64, c_int64, handle, _made],
    "hifft_plan_create": [handle, c_int, c_int, _made],
    "hifft_plan_execute": [handle],
}
_DESTRUCTORS: dict[str, Any] = {
    "cgh_array_free": _array,
    "cgh_scene_destroy": handle,
    "cgh_optimizer_destroy": handle,
    "hifft_engine_destroy": handle,
    "hifft_matrix_destroy": handle,
    "hifft_plan_destroy": handle,
}


def _load() -> ctypes.CDLL:
    own = "bin/libcgh.dll" if os.name == "nt" else "lib/libcgh.so"
    path = os.environ.get("CGHGEN_LIBRARY") or Path(__file__).parent / own
    try:
        library = ctypes.CDLL(os.fspath(path), ctypes.RTLD_LOCAL)
    except OSError as problem:
        raise ImportError(
            f"{problem}. Install cghgen with pip, or set CGHGEN_LIBRARY to a build's libcgh.so"
        ) from None
    for name, arguments in _FALLIBLE.items():
        getattr(library, name).argtypes = [*arguments, POINTER(CError)]
    for name, argument in _DESTRUCTORS.items():
        getattr(library, name).argtypes = [argument]
        getattr(library, name).restype = None
    library.cgh_version.restype = c_char_p
    return library


lib = _load()

# cgh_status and hifft_status agree on these.
_EXCEPTIONS = {1: InvalidError, 2: NoRoomError}


def call(function: Any, *arguments: object) -> None:  # noqa: ANN401
    """Calls with the interpreter lock released, and raises what a failure says."""
    error = CError()
    status = function(*arguments, error)
    if status:
        raise _EXCEPTIONS.get(status, Error)(error.message.decode(errors="replace"))


class Owned(handle):
    """A C object that is destroyed with its last reference."""

    def __init__(self, destroy: Any) -> None:  # noqa: ANN401
        self._destroy = destroy

    def __del__(self) -> None:
        self._destroy(self)

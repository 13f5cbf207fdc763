"""Gives the C library a scene from a file, or from a dict that may hold arrays."""

import math
import os
from collections.abc import Mapping
from json.encoder import encode_basestring_ascii as _quote
from typing import Any, TypeAlias

import numpy as np

from . import _values
from ._arrays import Array, GpuResult, Result, as_array, as_lent, describe, is_array, result_like
from ._errors import InvalidError
from ._library import CArray, Owned, call, lib

SceneSource: TypeAlias = Mapping[str, Any] | _values.FilePath

# An array at a file's key stands for the file. So does each in a list, unless that is of rows.
_TABLE_KEYS = frozenset({"points", "spots"})
_FILE_KEYS = _TABLE_KEYS | {"image", "depth", "lut", "correction", "file"}
_WORDS = {None: "null", True: "true", False: "false"}
_LISTS = (list, tuple)
DICTS = (dict, Mapping)  # the first is the quicker to test for
_MOST_PLAIN_VALUES = 64


def _json(value: object, where: str, key: str, files: dict[str, Array]) -> str:
    """The value of `key` as JSON. Arrays that stand for files move to `files`."""
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise _values.refusal(_label(where), value, "a finite number")
        return float.__repr__(value)
    if value is None or value is True or value is False:
        return _WORDS[value]
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, _LISTS):
        key = "" if key.lower() in _TABLE_KEYS else key
        items = [_json(item, f"{where}.{i}", key, files) for i, item in enumerate(value)]
        return f"[{','.join(items)}]"
    if isinstance(value, np.ndarray):
        return _array_json(value, where, key, files)
    if isinstance(value, DICTS):
        pairs = [
            f"{_quote(str(name))}:{_json(item, f'{where}.{name}', str(name), files)}"
            for name, item in value.items()
        ]
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, os.PathLike):
        return _quote(os.fsdecode(value))
    if is_array(value):
        return _array_json(value, where, key, files)
    raise _values.refusal(
        _label(where), value, "a number, text, a path, a list, a dict or an array"
    )


def _array_json(value: object, where: str, key: str, files: dict[str, Array]) -> str:
    label = _label(where)
    if key.lower() in _FILE_KEYS:
        files[where] = as_lent(label, value)
        return _quote(_name(where))
    array = as_array(label, value)
    if array.size > _MOST_PLAIN_VALUES or array.dtype.kind == "c":
        raise InvalidError(
            f"{label}: found a {array.dtype} array of the shape {array.shape}; expected one only "
            "where a file may be, as in {'image': array}"
        )
    numbers = array.astype(float) if array.dtype.kind == "f" else array
    return _json(numbers.tolist(), where, "", files)


def _name(where: str) -> str:
    return f"<{where[1:]} array>"


def _label(where: str) -> str:
    return f"scene: {where[1:]}"


class Scene:
    """A C scene, with the arrays that it reads."""

    def __init__(self, source: SceneSource) -> None:
        self._files: dict[str, Array] = {}
        self._bound: dict[str, CArray] = {}
        self.c = Owned(lib.cgh_scene_destroy)
        if isinstance(source, DICTS):
            call(lib.cgh_scene_parse, _json(source, "", "", self._files).encode(), self.c)
        elif isinstance(source, str | os.PathLike):
            call(lib.cgh_scene_load, _values.path("scene", source), None, 0, self.c)
        else:
            raise TypeError(f"scene: found a {type(source).__name__}; expected a dict or a path")
        for where in self._files:
            self._bind(where)

    def _bind(self, where: str) -> None:
        array = describe(_label(where), self._files[where])
        call(lib.cgh_scene_bind_array, self.c, _name(where).encode(), array)
        self._bound[where] = array

    def follow_streams(self) -> None:
        """Has the next rendering read arrays on a GPU after what is queued for them by now."""
        for where, array in self._bound.items():
            if array.on_gpu:
                self._bind(where)

    def result(self) -> Result | GpuResult:
        return result_like(*self._files.values())

"""Gives the C library a scene from a file, or from a dict that may hold arrays."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _values
from ._arrays import as_array, describe, is_array
from ._errors import InvalidError
from ._library import CArray, Owned, call, lib

SceneSource: TypeAlias = Mapping[str, Any] | _values.FilePath

# An array at one of these keys stands for a file, and so does each in a list at the first kind.
# A list at the second kind holds rows.
_FILE_KEYS = frozenset({"image", "depth", "lut", "correction", "file"})
_TABLE_KEYS = frozenset({"points", "spots"})
_MOST_PLAIN_VALUES = 64


def _plain(value: object, where: str, is_file: bool, files: dict[str, CArray]) -> object:
    """The value as JSON can hold it. Arrays that stand for files move to `files`."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | np.floating):
        if not math.isfinite(value):
            raise _values.refusal(f"scene: {where}", value, "a finite number")
        return float(value)
    if isinstance(value, list | tuple):
        is_file = is_file and where.rpartition(".")[2].lower() in _FILE_KEYS
        return [_plain(item, f"{where}.{i}", is_file, files) for i, item in enumerate(value)]
    if isinstance(value, Mapping):
        return {
            str(key): _plain(item, f"{where}.{key}" if where else str(key), _names_file(key), files)
            for key, item in value.items()
        }
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if not is_array(value):
        raise _values.refusal(
            f"scene: {where}", value, "a number, text, a path, a list, a dict or an array"
        )
    array = as_array(f"scene: {where}", value)
    if is_file:
        name = f"<{where} array>"
        files[name] = describe(f"scene: {where}", array)
        return name
    if array.size > _MOST_PLAIN_VALUES or array.dtype.kind == "c":
        raise InvalidError(
            f"scene: {where}: found a {array.dtype} array of the shape {array.shape}; expected "
            "one only where a file may be, as in {'image': array}"
        )
    return _plain(array.tolist(), where, False, files)


def _names_file(key: object) -> bool:
    name = str(key).lower()
    return name in _FILE_KEYS or name in _TABLE_KEYS


class Scene:
    """A C scene, with the arrays that it reads."""

    def __init__(self, source: SceneSource) -> None:
        self._files: dict[str, CArray] = {}
        self.c = Owned(lib.cgh_scene_destroy)
        if isinstance(source, Mapping):
            plain = _plain(source, "", False, self._files)
            call(lib.cgh_scene_parse, json.dumps(plain).encode(), self.c)
        elif isinstance(source, str | os.PathLike):
            call(lib.cgh_scene_load, _values.path("scene", source), None, 0, self.c)
        else:
            raise TypeError(f"scene: found a {type(source).__name__}; expected a dict or a path")
        for name, array in self._files.items():
            call(lib.cgh_scene_bind_array, self.c, name.encode(), array)

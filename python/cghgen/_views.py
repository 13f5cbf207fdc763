"""What a refocusing asks for, and what it gives."""

import ctypes
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from . import _values
from ._arrays import Array
from ._job import Options
from ._library import CView
from ._values import Length, Lengths


class ViewOptions(Options, total=False):
    """The keywords of a refocusing, which are explained in `Hologram.refocus`."""

    field: bool
    region: Sequence[int] | None
    oversample: int | None
    viewpoint: Sequence[float] | None
    aperture: float | None
    as_lit: bool
    eye: Lengths | Sequence[Lengths] | None
    pupil: Length | None
    spectrum: Length | None
    iris: float | Literal["none"] | None
    focal_length: Length | None
    pitch: Lengths | None
    wavelength: Length | None
    encoding: str | None
    bits: int | None
    angle: Sequence[float] | None


@dataclass(frozen=True, eq=False)
class Views:
    """Refocused light, and where its samples lie. Lengths are in metres."""

    values: Array
    """As `Hologram.refocus` gives them."""
    distances: tuple[float, ...]
    pitch: tuple[float, float]
    """From one sample to the next, in x and y."""
    origin: tuple[float, float]
    """The x and y of the first sample, right and down from the axis."""
    eyes: tuple[tuple[float, float, float], ...] = ()
    """The x, y and z of each eye, if these are views by eye."""

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The left, right, bottom and top edges, as Matplotlib's `imshow` takes them."""
        height, width = self.values.shape[-2:]
        left, top = (first - step / 2 for first, step in zip(self.origin, self.pitch, strict=True))
        return left, left + width * self.pitch[0], top + height * self.pitch[1], top


def read_views(values: Array, answer: bytes, eye_count: int) -> Views:
    facts = json.loads(answer)
    x, y = (step / facts.get("oversample", 1) for step in facts["pitch"])
    eyes, distances = facts.get("eyes", []), facts["distances"]
    # The library lists an eye and a distance for every view.
    count = len(distances) // eye_count
    places = tuple(tuple(eye) for eye in eyes[::count])
    return Views(values, tuple(distances[:count]), (x, y), tuple(facts["origin"]), places)


def _are_eyes(eye: Any) -> bool:  # noqa: ANN401
    return _values.is_several(eye) and len(eye) > 0 and _values.is_several(eye[0])


def arranged(values: Array, distance: object, eye: Any) -> Array:  # noqa: ANN401
    """Gives the library's list of views an axis for a list of eyes, and one for distances."""
    eyes = (len(eye),) if _are_eyes(eye) else ()
    count = len(values) // math.prod(eyes)
    distances = (count,) if count > 1 or _values.is_several(distance) else ()
    return values.reshape(*eyes, *distances, *values.shape[1:])


def _doubles(numbers: Sequence[float]) -> "ctypes.Array[ctypes.c_double]":
    return (ctypes.c_double * len(numbers))(*numbers)


def _angles(name: str, value: object) -> object:
    pair = _values.items(name, value, 2, "the angles in x and y, in degrees")
    return _doubles([_values.number(name, angle) for angle in pair])


def _region(name: str, value: object) -> object:
    region = _values.items(name, value, 4, "x, y, width and height")
    return tuple(_values.whole(name, item, least=i // 2) for i, item in enumerate(region))


# By the keyword, which is also the name of the member.
_READERS: dict[str, Callable[[str, Any], object]] = {
    "field": lambda _, value: bool(value),
    "region": _region,
    "oversample": lambda name, value: _values.whole(name, value, most=2),
    "viewpoint": _angles,
    "aperture": _values.fraction,
    "as_lit": lambda _, value: bool(value),
    "pupil": _values.positive_length,
    "spectrum": _values.positive_length,
    "iris": lambda name, value: -1 if value == "none" else _values.fraction(name, value),
    "focal_length": _values.positive_length,
    "pitch": lambda _, value: _values.pitches(value),
    "wavelength": _values.positive_length,
    "encoding": _values.text,
    "bits": lambda name, value: _values.whole(name, value, most=16),
    "angle": _angles,
}


def request(distance: Any, keywords: Mapping[str, Any]) -> tuple[CView, dict[str, Any]]:  # noqa: ANN401
    """The C library's view, and the keywords that are left for the job."""
    view = CView(ctypes.sizeof(CView))
    if distance is not None:
        given = distance if _values.is_several(distance) else [distance]
        if len(given) == 0:
            raise _values.refusal("distance", distance, "at least one")
        view.distances = _doubles([_values.length("distance", item) for item in given])
        view.distance_count = len(given)
    if (eye := keywords.get("eye")) is not None:
        expected = "x, y and z, or a list of such places"
        given = eye if _are_eyes(eye) else [eye]
        places = [_values.items("eye", place, 3, expected) for place in given]
        view.eyes = _doubles([_values.length("eye", item) for place in places for item in place])
        view.eye_count = len(places)
    for name, value in keywords.items():
        if name in _READERS and value is not None:
            setattr(view, name, _READERS[name](name, value))
    taken = {"eye", *_READERS}
    return view, {name: value for name, value in keywords.items() if name not in taken}

"""A hologram, in memory or in a file."""

from __future__ import annotations

import ctypes
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _values
from ._arrays import Array, GpuResult, Result, as_lent, describe, result_like
from ._job import Job
from ._library import CHologram, lib
from ._views import ViewOptions, Views, arranged, read_views, request

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A notebook shows a hologram unasked, so that must not take long.
_MOST_PIXELS_TO_SHOW = 2**26
_SHOWN_SIZE = 768
# Patterns alone have no focus.
_TARGETS = ("layers", "rgbd", "model", "points", "far_field")


class Hologram:
    """The levels to show on a modulator, with the recipe that says what they mean.

    `render`, `load` and `Optimizer` make these. Make one yourself from another program's array, or
    from levels that you have changed and their old recipe. The array is not copied.
    """

    def __init__(self, levels: ArrayLike, recipe: Mapping[str, Any] | None = None) -> None:
        self._levels: Array | None = as_lent("levels", levels)
        self._path: bytes | None = None
        # Both stay as the library's text until someone looks at them.
        self._recipe: bytes | dict[str, Any] | None = None if recipe is None else dict(recipe)
        self._report: bytes | dict[str, Any] | None = None

    @staticmethod
    def _made(levels: Result | GpuResult, job: Job) -> Hologram:
        hologram = Hologram(levels.array())
        hologram._recipe, hologram._report = job.answer, job.report
        return hologram

    @staticmethod
    def _in_file(path: bytes, report: bytes | None = None) -> Hologram:
        job = Job({})
        job.run(lib.cgh_describe, path)
        facts = json.loads(job.answer or b"")
        hologram = Hologram.__new__(Hologram)
        hologram._levels, hologram._path = None, os.path.abspath(path)
        hologram._recipe, hologram._report = None if "recipe" in facts else facts, report
        return hologram

    @property
    def levels(self) -> Array:
        """Of the shape (subframes, wavelengths, height, width), less either of the first two that
        is 1. They are uint8, or uint16 above 8 bits, or complex for the encoding "complex".

        A file's levels are read when you first ask for them. Those of a scene with PyTorch's or
        CuPy's arrays on the GPU are such an array too.
        """
        if self._levels is None:
            job, result = Job({}), Result()
            job.run(lib.cgh_hologram_read, self._c(), result.c)
            levels = result.array()
            if job.answer:
                self._recipe, self._levels, self._path = job.answer, levels, None
            else:
                # Only the file tells the depth of its samples, so it is still what is refocused.
                levels.flags.writeable = False
                self._levels = levels
        return self._levels

    @property
    def recipe(self) -> dict[str, Any] | None:
        """The size, pitch, wavelength, encoding and scene. Another program's hologram has None."""
        if isinstance(self._recipe, bytes):
            self._recipe = dict(json.loads(self._recipe))
        return self._recipe

    @property
    def report(self) -> dict[str, Any] | None:
        """The times, plan and optimiser's figures of the job that made it, or None if loaded."""
        if isinstance(self._report, bytes):
            self._report = dict(json.loads(self._report))
        return self._report

    def save(self, path: _values.FilePath, *, mirror: bool = False) -> None:
        """Writes the levels and the recipe, as a .tif, .png, .bmp or .npy file, or as a mask file:
        .oas or .gds. `mirror` flips x in a mask file.
        """
        Job({}, mirror).run(lib.cgh_hologram_save, self._c(), _values.path("path", path))

    def refocus(
        self, distance: _values.Lengths | None = None, **options: Unpack[ViewOptions]
    ) -> Array:
        """The intensity at a distance, of the shape (height, width), or (3, height, width) in
        colour. A list of distances adds a first axis. The default is the recipe's distances,
        which add that axis if there are several. In a far field they count from the focus.

        field: Gives the complex field in place of the intensity.
        region: Keeps only these pixels, given as x, y, width and height.
        oversample: 2 samples at half the pitch, as a camera does.
        viewpoint: Looks from these angles in x and y.
        aperture: Keeps this fraction of the band. The default is 1, or 0.25 with a viewpoint.
        as_lit: Leaves in the carrier, the zero order and the twin image.
        eye: Shows the lit plate as an eye sees it from x right, y down and z in front. A list of
            such places adds an axis before all others. The default distance is then one, midway.
        pupil: The diameter of that eye's pupil. The default is 4 mm.
        spectrum: Lights the plate for that eye with an LED of this full width at half maximum.
        iris: Looks through a round filter of this fraction of the band, or through "none".
        focal_length: Shows the focal plane of this lens, behind any hologram.
        pitch, wavelength: Needed where there is no recipe. They replace a recipe's values.
        encoding, bits, angle: Likewise, but they have defaults. `angle` is the carrier's.

        It also takes the keywords in `Options`.
        """
        return self._refocus(distance, options)[0]

    def views(
        self, distance: _values.Lengths | None = None, **options: Unpack[ViewOptions]
    ) -> Views:
        """As `refocus`, but it also tells the distances and where the samples lie."""
        return read_views(*self._refocus(distance, options))

    def save_views(
        self,
        path: _values.FilePath,
        distance: _values.Lengths | None = None,
        *,
        max_size: int | None = None,
        **options: Unpack[ViewOptions],
    ) -> None:
        """As `refocus`, but it streams to a file, and so works at any size.

        A .npy or .tif file holds the values. A .png or .bmp file is a picture to look at, with at
        most `max_size` pixels a side (2048 by default). Several are NAME-0001.png and so on.
        """
        view, rest = request(distance, options)
        if max_size is not None:
            view.max_size = _values.whole("max_size", max_size)
        Job(rest).run(lib.cgh_hologram_refocus, self._c(), view, _values.path("path", path), None)

    def _refocus(self, distance: object, options: ViewOptions) -> tuple[Array, bytes, int]:
        view, rest = request(distance, options)
        job, result = Job(rest), Result() if self._levels is None else result_like(self._levels)
        job.run(lib.cgh_hologram_refocus, self._c(), view, None, result.c)
        values = arranged(result.array(), distance, options.get("eye"))
        return values, job.answer or b"", view.eye_count or 1

    def _c(self) -> CHologram:
        if self._levels is None or self._path:
            return CHologram(ctypes.sizeof(CHologram), self._path)
        recipe = self._recipe
        text = json.dumps(recipe).encode() if isinstance(recipe, dict) else recipe
        levels = ctypes.pointer(describe("levels", self._levels))
        return CHologram(ctypes.sizeof(CHologram), None, levels, text)

    def __repr__(self) -> str:
        words = ["cghgen.Hologram"]
        if recipe := self.recipe:
            words.append("of {} x {} pixels, {}".format(*recipe["size"], recipe["encoding"]))
        else:
            words.append("with no recipe")
        if self._path:
            words.append(f"in {os.fsdecode(self._path)!r}")
        return f"<{' '.join(words)}>"

    def _repr_png_(self) -> bytes | None:
        """For notebooks: the picture at the middle one of the recipe's distances."""
        recipe = self.recipe
        if not recipe or not any(recipe["scene"].get(key) for key in _TARGETS):
            return None
        if recipe["size"][0] * recipe["size"][1] > _MOST_PIXELS_TO_SHOW:
            return None
        distances = sorted(recipe["distances"])
        with tempfile.TemporaryDirectory() as folder:
            picture = Path(folder, "view.png")
            self.save_views(picture, distances[len(distances) // 2], max_size=_SHOWN_SIZE)
            return picture.read_bytes()


def load(path: _values.FilePath) -> Hologram:
    """Opens a hologram's file, ours or another program's.

    Only its header is read now, so a file that is larger than memory can still be refocused.
    """
    return Hologram._in_file(_values.path("path", path))

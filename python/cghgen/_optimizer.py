"""An optimiser that lives between calls."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _values
from ._arrays import as_lent, describe
from ._hologram import Hologram
from ._job import Job, Options
from ._library import Owned, call, lib
from ._scene import DICTS, Scene, SceneSource

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _spelling(mapping: Mapping[str, Any], key: str) -> str:
    """A scene's keys may be in any letter case."""
    return key if key in mapping else next((k for k in mapping if str(k).lower() == key), key)


def _with_method(scene: SceneSource) -> SceneSource:
    """Gives a dict that names no method the best one for its target."""
    if not isinstance(scene, DICTS):
        return scene
    key = _spelling(scene, "optimize")
    optimize = scene.get(key) or {}
    if not isinstance(optimize, DICTS) or _spelling(optimize, "method") in optimize:
        return scene
    far = scene.get(_spelling(scene, "far_field"))
    has_spots = isinstance(far, DICTS) and far.get(_spelling(far, "spots")) is not None
    return {**scene, key: {"method": "weighted-gs" if has_spots else "gradient", **optimize}}


def _count(iterations: int | None) -> int:
    return 0 if iterations is None else _values.whole("iterations", iterations, most=100_000)


class Optimizer:
    """Optimises a scene's hologram, and goes on from it when the target moves or a camera has
    measured the result.

    The scene is as for `render`. A dict needs no `optimize`: spots then take "weighted-gs", and
    pictures "gradient". Its arrays are not copied, and each run reads them. The keywords are those
    in `Options`, and hold for every run.

    Each method returns a new hologram, and its `iterations` replace the scene's for that call.
    A call that fails or is interrupted leaves the last solution in place.
    """

    def __init__(self, scene: SceneSource, **options: Unpack[Options]) -> None:
        self._job = Job(options)
        self._lock = threading.Lock()
        # In this order, the optimiser is destroyed before its scene.
        self._c = Owned(lib.cgh_optimizer_destroy)
        self._scene = Scene(_with_method(scene))
        call(lib.cgh_optimizer_create, self._scene.c, self._c)

    def run(self, *, iterations: int | None = None) -> Hologram:
        """Optimises, from the last solution if there is one."""
        with self._lock:
            return self._run(_count(iterations))

    def feedback(
        self, measured: ArrayLike, strength: float = 1.0, *, iterations: int | None = None
    ) -> Hologram:
        """Corrects the last hologram by what it gave on the bench.

        measured: Linear intensities, in any unit and with the background taken off. There is one
            for each spot, in the scene's order, or one for each pixel of the scene's image, with
            a last axis of 3 for three wavelengths. NaN is a value that was not measured.
        strength: How much of each miss to make up for, above 0 and up to 1. Less than 1 averages
            a camera's noise over several rounds.
        """
        array = describe("measured", as_lent("measured", measured))
        share, count = _values.fraction("strength", strength), _count(iterations)
        with self._lock:
            call(lib.cgh_optimizer_feed_back, self._c, array, share)
            try:
                return self._run(count)
            finally:  # a run that has succeeded has used it up
                call(lib.cgh_optimizer_feed_back, self._c, None, share)

    def update(self, scene: SceneSource, *, iterations: int | None = None) -> Hologram:
        """Goes on to another scene, such as the same spots moved or the next frame of a video.

        With other optics or another number of spots, it starts afresh, with no measurements.
        """
        following, count = Scene(_with_method(scene)), _count(iterations)
        with self._lock:
            last, self._job.is_done = self._scene, False
            try:
                call(lib.cgh_optimizer_update, self._c, following.c)
                self._scene = following
                return self._run(count)
            except BaseException:
                if not self._job.is_done:
                    call(lib.cgh_optimizer_update, self._c, last.c)
                    self._scene = last
                raise

    def _run(self, iterations: int) -> Hologram:
        self._scene.follow_streams()
        levels = self._scene.result()
        self._job.run(lib.cgh_optimizer_run, self._c, iterations, levels.c, reports=True)
        return Hologram._made(levels, self._job)

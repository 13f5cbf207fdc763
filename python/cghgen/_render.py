"""From a scene to a hologram."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from . import _values
from ._hologram import Hologram
from ._job import Job, Options
from ._library import lib
from ._scene import Scene, SceneSource

if TYPE_CHECKING:
    from typing_extensions import Unpack


def render(
    scene: SceneSource,
    out: _values.FilePath | None = None,
    *,
    mirror: bool = False,
    **options: Unpack[Options],
) -> Hologram:
    """Makes the hologram of a scene.

    scene: A dict with the keys of a scene file, or the path of one. In a dict, an array may stand
        for any file, `points` and `spots` may be arrays with a row for each, and paths start from
        the working folder.
    out: A .tif, .png, .bmp or .npy file to stream the hologram to, at any size. The result then
        stands for that file, as from `load`. It may also be a mask file, .oas or .gds, of which the
        result has only the recipe and the report. By default the hologram is made in memory, which
        is the GPU's if the scene has an array of PyTorch's or CuPy's there.
    mirror: Flips x in a mask file.

    The other keywords are those in `Options`: device, threads, memory, gpu_memory, scratch and
    progress.
    """
    job, parsed = Job(options, mirror), Scene(scene)
    if out is None:
        levels = parsed.result()
        job.run(lib.cgh_render_array, parsed.c, levels.c, reports=True)
        return Hologram._made(levels, job)
    path = _values.path("out", out)
    job.run(lib.cgh_render, parsed.c, path, reports=True)
    if "files" in json.loads(job.report or b""):  # the name itself may be an older file's
        stem, _, extension = path.rpartition(b".")
        path = stem + b"-0001." + extension
    return Hologram._in_file(path, job.report)

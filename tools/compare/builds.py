"""Runs a build's programs, and reads the files that they write."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import tifffile
from cases import Json
from numpy.typing import NDArray
from PIL import Image

Array: TypeAlias = NDArray[Any]


class Failure(Exception):
    """The builds disagree, or one of them refused a job."""


@dataclass
class Hologram:
    path: Path
    samples: Array  # by colour, row and column
    recipe: Json
    report: Json
    tiles: Json | None  # their list, less the recipe


def read_picture(path: Path) -> Array:
    with Image.open(path) as image:
        is_deep = image.tile[0][3] == "RGB;16B"
        samples = np.asarray(image)
    if is_deep:  # Pillow keeps only the high bytes, so the other byte order gives the low ones.
        with Image.open(path) as image:
            tiles: Any = [(*tile[:3], "RGB;16L") for tile in image.tile]
            image.tile = tiles
            samples = samples.astype(np.uint16) << 8 | np.asarray(image)
    return np.moveaxis(np.atleast_3d(samples), 2, 0)


def read_samples(path: Path) -> Array:
    """By page, row and column."""
    if path.suffix == ".npy":
        samples = np.load(path)
    elif path.suffix == ".tif":
        with tifffile.TiffFile(path) as file:
            samples = np.stack([page.asarray() for page in file.pages])
    else:
        samples = read_picture(path)
    pages: Array = samples.reshape(-1, *samples.shape[-2:])
    return pages.astype(np.uint8) if pages.dtype == bool else pages


def join_tiles(folder: Path, tiles: list[Json]) -> Array:
    rows: dict[int, list[Array]] = {}
    for tile in tiles:
        rows.setdefault(tile["row"], []).append(read_samples(folder / tile["file"]))
    joined: Array = np.block(list(rows.values()))
    return joined


@dataclass
class Build:
    name: str
    programs: Path
    common_flags: list[str]

    def run(self, program: str, *words: object) -> str:
        command = [str(word) for word in (self.programs / program, *words, *self.common_flags)]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise Failure(
                f"the {self.name} build ended with status {result.returncode}: "
                f"{result.stderr.strip()}\n    {' '.join(command)}"
            )
        return result.stdout

    def memory_limit(self, share: float, report: Path, program: str, *words: object) -> list[str]:
        """A --memory between the least that the job needs and all that it would take."""
        self.run(program, *words, "--dry-run", "--report", report)
        least = most = json.loads(report.read_text())["plan"]["host_bytes"]
        try:
            self.run(program, *words, "--dry-run", "--memory", "1M")
        except Failure as refusal:
            if not (needed := re.search(r"needs [^(]*\((\d+) bytes", str(refusal))):
                raise
            least = int(needed[1])
        return ["--memory", f"{(least + share * max(most - least, 0)) // 2**20 + 1:.0f}M"]

    def render(self, scene: Path, output: Path, flags: list[str]) -> Hologram:
        """The output gets a folder of its own, with its report beside that."""
        output.parent.mkdir()
        report = output.parent.with_suffix(".report.json")
        self.run("cgh-gen", scene, "-o", output, "--report", report, *flags)
        if "--tile" in flags:
            tiles = json.loads(Path(f"{output}.tiles.json").read_text())
            samples, recipe = join_tiles(output.parent, tiles["tiles"]), tiles.pop("recipe")
        else:
            tiles, samples = None, read_samples(output)
            recipe = json.loads(self.run("cgh-reconstruct", output, "--info"))
        return Hologram(output, samples, recipe, json.loads(report.read_text()), tiles)

    def refocus(self, hologram: Path, output: Path, flags: list[str]) -> Array:
        output.parent.mkdir()
        self.run("cgh-reconstruct", hologram, "-o", output, *flags)
        views = sorted(output.parent.glob(f"*{output.suffix}"))
        return np.concatenate([read_samples(view) for view in views])

"""How far two builds' results may differ. See "Accuracy and repeatability" in conventions.md."""

import base64
import json
import math
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from builds import Array, Build, Failure, Hologram
from cases import REAL_ENCODINGS, Json
from scipy import ndimage

# Each build may be half of this from the exact field, in relative L2 error.
FIELD_ERROR = {"single": 2e-5, "double": 2e-8}
MEAN_LEVELS = 1 / 2000
# A small hologram expects less than one changed level, so this many are put down to chance.
CHANCE_PIXELS = 3
# Results that magnified a changed rounding are like two draws, and these allow for their scatter.
DITHER_NOISE_RATIO, FIT_DECIBELS, SEARCH_SHARE = 1.5, 0.5, 0.05


@dataclass
class Difference:
    measure: str
    value: float
    bound: float

    @property
    def is_allowed(self) -> bool:
        return self.value <= self.bound  # false for NaN


def rms(values: Array) -> float:
    return math.sqrt(np.mean(np.abs(values) ** 2, dtype=np.float64))


def require_same_form(old: Array, new: Array) -> None:
    if (old.shape, old.dtype) != (new.shape, new.dtype):
        raise Failure(f"{old.shape} of {old.dtype} became {new.shape} of {new.dtype}")


def field_difference(old: Array, new: Array, whole_rms: float = 0) -> Difference:
    """Rounding scales with the whole field, so a dim region or view is judged by `whole_rms`."""
    precision = "double" if old.real.dtype == np.float64 else "single"
    error = rms(new - old) / (max(rms(old), whole_rms) or 1)
    return Difference(f"relative L2 in {precision}", error, FIELD_ERROR[precision])


def view_difference(old: Array, new: Array, whole_rms: float) -> Difference:
    require_same_form(old, new)
    if old.dtype == np.uint8:
        return Difference("a picture's levels", float(np.abs(new.astype(int) - old).max()), 1)
    if np.iscomplexobj(old):
        return field_difference(old, new, whole_rms)
    return field_difference(np.sqrt(old), np.sqrt(new), whole_rms)


def exact_values(recipe: Json) -> Json:
    """What rounding cannot change. Another compressor may pack a correction differently."""
    exact = {key: recipe[key] for key in recipe.keys() - {"generator", "scale", "power"}}
    exact["slm_tables"] = [
        table | {"correction": zlib.decompress(base64.b64decode(table["correction"]))}
        if table.get("correction")
        else table
        for table in recipe.get("slm_tables", [])
    ]
    return exact | {"keys": sorted(recipe)}


def recipe_differences(old: Json, new: Json) -> list[Difference]:
    before, after = exact_values(old), exact_values(new)
    if changed := [key for key in before if before[key] != after.get(key)]:
        raise Failure(f"the recipes differ in {', '.join(sorted(changed))}")
    # A power is a square, and a scale is a single pixel's amplitude.
    precision = old["scene"]["precision"]
    measure, bound = f"scale and power in {precision}", 2 * FIELD_ERROR[precision]
    if "optimize" in old["scene"] and precision == "single":
        measure, bound = "optimised power", 10 ** (FIT_DECIBELS / 10) - 1
    return [
        Difference(measure, abs(b - a) / (abs(a) or 1), bound)
        for key in old.keys() & {"scale", "power"}
        for a, b in zip(np.ravel(old[key]), np.ravel(new[key]), strict=True)
    ]


def meanings(recipe: Json, colour: int) -> Array:
    """What each level stands for: a transmission from 0 to 1, or a phase in turns."""
    count = 2 ** recipe["bits"]
    if recipe["encoding"] in REAL_ENCODINGS:
        return np.arange(count) / (count - 1)
    slm = recipe["scene"].get("slm", {})
    if slm.get("lut"):
        lut = recipe["slm_tables"][colour]["lut"]
        turns = np.full(count, np.nan)
        turns[lut] = np.arange(len(lut)) / len(lut)
        return turns
    return (
        np.arange(count) / count * float(np.broadcast_to(slm.get("phase_range", 2), 3)[colour]) / 2
    )


def wave(hologram: Hologram, colour: int) -> Array:
    values = meanings(hologram.recipe, colour)
    if hologram.recipe["encoding"] not in REAL_ENCODINGS:
        values = np.exp(2j * np.pi * values)
    shown: Array = values[hologram.samples[colour]]
    return shown


def level_differences(
    old: Hologram, new: Hologram, colour: int, weights: Array
) -> list[Difference]:
    """In 8-bit levels at any depth, and round the circle for a phase."""
    values = meanings(old.recipe, colour)
    changed = old.samples[colour] != new.samples[colour]
    gaps = np.abs(values[new.samples[colour][changed]] - values[old.samples[colour][changed]])
    spacing = values[1]
    if old.recipe["encoding"] not in REAL_ENCODINGS:
        gaps = np.abs(gaps - np.round(gaps))
        turns = np.sort(values[values < 1])
        spacing = np.diff(turns, append=turns[0] + 1).max()
    worst = np.max((gaps - spacing) * weights[changed], initial=0) / (rms(weights) or 1)
    total = np.sort(gaps * weights[changed])[:-CHANCE_PIXELS].sum()
    return [
        Difference("mean levels", 256 * total / (weights.sum() or 1), MEAN_LEVELS),
        Difference("a pixel's levels beyond the next one", 256 * worst, 1),
    ]


@dataclass
class Judge:
    """Compares two holograms of one scene. It asks the old build for whatever else it needs."""

    build: Build
    folder: Path
    old: Hologram
    new: Hologram

    def rendered_as(self, name: str, **changes: object) -> Hologram:
        scene = self.folder / f"{name}.json"
        scene.write_text(json.dumps(self.old.recipe["scene"] | {"dither": None} | changes))
        return self.build.render(scene, self.folder / name / "hologram.npy", [])

    def unrounded(self, name: str) -> Hologram:
        """The hologram in 16 bits, with no dither and evenly spaced levels."""
        scene = self.old.recipe["scene"]
        return self.rendered_as(
            name,
            encoding="amplitude" if scene["encoding"] in REAL_ENCODINGS else scene["encoding"],
            bits=16,
            slm=scene.get("slm", {}) | {"lut": None, "phase_range": None},
        )

    def weights(self) -> Array:
        """How much each pixel's level counts. Where the field is zero, its level is noise."""
        scene = self.old.recipe["scene"]
        if "optimize" in scene:
            return np.ones(self.old.samples.shape)
        if scene["encoding"] in REAL_ENCODINGS:  # zero lies halfway between two levels
            is_lit: Array = np.abs(self.unrounded("real-part").samples - 32767.5) > 1
            return is_lit.astype(np.float32)
        field = self.rendered_as("field", encoding="complex", slm=None).samples
        flip = scene.get("slm", {}).get("flip", "")
        amplitudes: Array = np.abs(field)
        return np.flip(amplitudes, [axis for name, axis in (("x", 2), ("y", 1)) if name in flip])

    def dither_differences(self, weights: Array) -> list[Difference]:
        """Error diffusion should leave as little error as before at low frequencies."""
        wanted, differences = self.unrounded("unrounded"), []
        for colour, weight in enumerate(weights):
            before, after = (
                rms(ndimage.gaussian_filter(weight * (wave(one, colour) - wave(wanted, colour)), 1))
                + rms(weight) * 2**-16
                for one in (self.old, self.new)
            )
            ratio = max(before, after) / min(before, after)
            differences.append(Difference("ratio of dither noise", ratio, DITHER_NOISE_RATIO))
        return differences

    def reported(self, key: str) -> list[list[float]]:
        reports = (self.old.report, self.new.report)
        return [[result[key] for result in one["optimization"]["results"]] for one in reports]

    def fit_differences(self) -> list[Difference]:
        """The PSNR that each build reports, and that which the old build finds in each file."""
        scene = self.old.recipe["scene"]
        layer = scene["layers"][0] if scene["layers"] else scene["rgbd"]
        flags = [
            "-z",
            layer.get("distance", layer.get("near")),
            "--compare",
            self.folder / layer["image"],
        ]
        scores = self.reported("psnr")
        for score, one in zip(scores, (self.old, self.new), strict=True):
            printed = self.build.run("cgh-reconstruct", one.path, *flags)
            score.append(float(re.findall(r"PSNR (\S+)", printed)[0]))
        return [
            Difference("dB of PSNR", abs(b - a), FIT_DECIBELS) for a, b in zip(*scores, strict=True)
        ]

    def mean_focus(self, hologram: Hologram, name: str) -> float:
        recipe = hologram.recipe
        positions = np.array([point["position"] for point in recipe["scene"]["points"]])
        flags = ["-z", ",".join(map(str, positions[:, 2])), "--field"]
        views = self.build.refocus(hologram.path, self.folder / name / "foci.npy", flags)
        x, y = (
            (np.rint(positions[:, :2] / recipe["pitch"]) + np.array(recipe["size"]) // 2)
            .astype(int)
            .T
        )
        views = views.reshape(len(positions), -1, *views.shape[1:])
        return float(np.abs(views[np.arange(len(positions)), :, y, x]).mean())

    def search_differences(self) -> list[Difference]:
        """The objective that each build reports, and the foci that the old build finds."""
        scores, means = self.reported("objective"), self.reported("mean")[0]
        foci = self.mean_focus(self.old, "old-foci"), self.mean_focus(self.new, "new-foci")
        return [
            Difference("share of the foci's amplitude", abs(b - a) / size, SEARCH_SHARE)
            for a, b, size in (*zip(*scores, means, strict=True), (*foci, foci[0]))
        ]

    def differences(self) -> list[Difference]:
        old, new, scene = self.old, self.new, self.old.recipe["scene"]
        require_same_form(old.samples, new.samples)
        if old.tiles != new.tiles:
            raise Failure("the lists of tiles differ")
        found = recipe_differences(old.recipe, new.recipe)
        if np.array_equal(old.samples, new.samples):
            return found
        if scene["encoding"] == "complex":
            return found + list(map(field_difference, old.samples, new.samples))
        if new.samples.max() >= 2 ** scene["bits"]:
            raise Failure(f"a level of {new.samples.max()} does not fit {scene['bits']} bits")
        weights = self.weights()
        levels = [
            one
            for colour, weight in enumerate(weights)
            for one in level_differences(old, new, colour, weight)
        ]
        # In double precision, a changed rounding is too small to change a decision and so to grow.
        if all(one.is_allowed for one in levels) or scene["precision"] == "double":
            return found + levels
        if "optimize" in scene:
            is_search = scene["optimize"]["method"] == "binary-search"
            return found + (self.search_differences() if is_search else self.fit_differences())
        return found + (levels if scene["dither"] == "none" else self.dither_differences(weights))

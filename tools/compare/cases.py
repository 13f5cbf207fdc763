"""The scenes to compare: the examples, and seeded random ones."""

import json
import math
import random
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image
from scipy import ndimage

Json = dict[str, Any]

EXAMPLES = Path(__file__).resolve().parents[2] / "scenes"
REAL_ENCODINGS = ("amplitude", "binary", "binary-phase")
ENCODINGS = ("complex", "phase", "double-phase", *REAL_ENCODINGS)
METHODS = ("gerchberg-saxton", "gradient", "binary-search")
# The planner prefers bands for a scene that is cheap to compute again, and files for the others.
TIGHT_MEMORY = ("tight memory", "tight memory, one layer")
# Scenes cycle through these, so that a short run meets them all. Complex fields show the most.
KINDS = (*ENCODINGS, "complex", "dither", "slm", *METHODS, "tiles", *TIGHT_MEMORY)


@dataclass
class Case:
    kind: str
    scene: Json
    suffix: str = ".tif"
    flags: list[str] = field(default_factory=list)
    # Where --memory lies, from the least that the job needs at 0 to all that it would take at 1.
    memory_share: float | None = None


def scaled(length: str | float, factor: float) -> str:
    return re.sub(r"^[-+.\de]+", lambda number: repr(float(number[0]) * factor), str(length))


def example(path: Path, folder: Path, longest_side: int) -> Case:
    """A larger example is shrunk, with its layers, to `longest_side`."""
    shutil.copytree(
        path.parent, folder, ignore=shutil.ignore_patterns("*.json"), dirs_exist_ok=True
    )
    scene = json.loads(path.read_text())
    factor = longest_side / int(np.max(scene["size"]))
    if factor >= 1:
        return Case(path.name, scene)
    scene["size"] = [round(side * factor) for side in np.broadcast_to(scene["size"], 2).tolist()]
    for layer in scene.get("layers", []):
        layer["center"] = [scaled(length, factor) for length in layer.get("center", [0, 0])]
        for key in {"distance", "width"} & layer.keys():
            layer[key] = scaled(layer[key], factor)
    return Case(f"{path.name} at {longest_side}", scene)


class RandomScene:
    """Draws one valid scene, and writes the files that it names."""

    def __init__(self, index: int, folder: Path) -> None:
        self.kind, self.folder = KINDS[index % len(KINDS)], folder
        self.dice, self.noise = random.Random(index), np.random.default_rng(index)
        self.pick = self.dice.choice
        least, most = (600, 1100) if self.kind in TIGHT_MEMORY else (40, 200)
        sides = [self.pick([self.dice.randint(least, most), most // 64 * 64]) for _ in "xy"]
        self.size = [sides[0], self.pick(sides)]
        pitch = self.pick([0.4e-6, 1e-6, 3.74e-6, 8e-6])
        self.pitch = [pitch, pitch * self.pick([1, 1, 0.75, 1.5])]
        self.wavelengths = self.pick([[532e-9], [633e-9], [638e-9, 520e-9, 450e-9]])
        self.extent = min(self.size) * min(self.pitch)
        self.encoding = self.pick_encoding()
        self.bits = 1 if "binary" in self.encoding else self.pick([8, self.dice.randint(1, 16)])

    def chance(self, share: float) -> bool:
        return self.dice.random() < share

    def some(self, **choices: list[Any]) -> Json:
        """Each key is either left to its default or takes one of its choices."""
        return {key: self.pick(values) for key, values in choices.items() if self.chance(0.5)}

    def pick_encoding(self) -> str:
        if self.kind in METHODS:
            return "binary" if self.kind == "binary-search" else "phase"
        if self.kind == "slm":
            return self.pick(["phase", "phase", "double-phase", "amplitude"])
        if self.kind in ("dither", "tiles"):
            return self.pick(ENCODINGS[1:])
        return self.kind if self.kind in ENCODINGS else self.pick(["complex", *ENCODINGS])

    def distance(self) -> float:
        """At 1 here, the steepest rays stray across about half of the hologram."""
        unit = self.extent * min(self.pitch) / max(self.wavelengths)
        return self.pick([-1, 1]) * self.dice.uniform(0.1, 1.5) * unit

    def image(self, shape: tuple[int, int], channels: int = 1) -> str:
        """Blobs with some grain, and with pure black and white."""
        blobs = ndimage.gaussian_filter(self.noise.normal(size=(*shape, channels)), (3, 3, 0))
        grain = self.noise.uniform(-0.05, 0.05, blobs.shape)
        values = np.clip(0.5 + 0.4 * (blobs - blobs.mean()) / blobs.std() + grain, 0, 1).squeeze()
        suffix = self.pick([".png", ".png", ".tif", ".npy", ".bmp", ".jpg"])
        if channels in (2, 4):
            suffix = ".png"
        path = self.folder / f"input-{self.dice.getrandbits(32):08x}{suffix}"
        if suffix == ".npy":
            np.save(path, values.astype(np.float32))
        elif suffix == ".tif":
            photometric = "rgb" if channels == 3 else "minisblack"
            tifffile.imwrite(path, (values * 65535).astype(np.uint16), photometric=photometric)
        else:
            Image.fromarray((values * 255).astype(np.uint8)).save(path)
        return path.name

    def picture(self) -> tuple[Json, tuple[int, int]]:
        """The keys that layers and rgbd share, and the image's shape."""
        shape = (self.dice.randint(16, 260), self.dice.randint(16, 260))
        keys = self.some(
            fit=["contain", "stretch", "native"],
            center=[[self.dice.uniform(-0.15, 0.15) * self.extent for _ in "xy"]],
            resample=["linear", "nearest"],
            values=["srgb", "intensity", "amplitude"],
            gain=[self.dice.uniform(0.3, 2)],
        )
        keys["image"] = self.image(shape, self.pick([1, 2, 3, 4]))
        if "fit" not in keys:
            keys |= self.some(width=[self.dice.uniform(0.4, 1.1) * self.extent])
        phase = self.pick([None, "random", "zero", "matched", "image"])
        if phase:
            keys["phase"] = {"image": self.image(shape)} if phase == "image" else phase
        return keys, shape

    def rgbd(self) -> Json:
        keys, shape = self.picture()
        side = self.pick([-1, 1])
        near, far = sorted(side * abs(self.distance()) for _ in range(2))
        keys |= {"depth": self.image(shape), "near": near, "far": far}
        keys["depth_values"] = self.pick(["depth", "inverted", "disparity"])
        keys["layers"] = self.dice.randint(1, 8)
        return keys | self.some(invalid=[0], depth_range=[[0, 200]])

    def points(self) -> list[Json] | str:
        rows = [
            [
                *(self.dice.uniform(-0.25, 0.25) * self.extent for _ in "xy"),
                -abs(self.distance()) * 2 if self.kind in METHODS else self.distance(),
                self.dice.uniform(0.5, 2),
            ]
            for _ in range(self.dice.randint(1, 6))
        ]
        if self.kind in METHODS or self.chance(0.5):
            return [{"position": row[:3], "amplitude": row[3]} for row in rows]
        np.savetxt(self.folder / "points.csv", rows, delimiter=",")
        return "points.csv"

    def objects(self) -> Json:
        if self.kind == "binary-search":
            return {"points": self.points()}
        if self.kind == "tight memory, one layer":
            return {"layers": [self.picture()[0] | {"distance": self.distance()}]}
        mixes = ["layers"] * 4 + ["rgbd", "layers rgbd"]
        if self.kind not in METHODS:
            mixes += ["points", "layers points", "layers rgbd points"]
        mix, keys = self.pick(mixes), self.some(occlusion=["none", "silhouette"])
        if "layers" in mix:
            count = self.pick([1, 2, 3, self.dice.randint(4, 10)])
            layers = [self.picture()[0] | {"distance": self.distance()} for _ in range(count)]
            if self.chance(0.2):
                layers[-1]["distance"] = layers[0]["distance"]
            # In the hologram's plane, many phases lie exactly between two levels.
            if self.encoding == "complex" and self.chance(0.2):
                layers[0]["distance"] = 0
            keys["layers"] = layers
        if "rgbd" in mix:
            keys["rgbd"] = self.rgbd()
        if "points" in mix:
            keys["points"] = self.points()
        return keys

    def carrier(self) -> Json:
        sines = [
            min(self.wavelengths) / pitch * self.dice.uniform(-0.25, 0.25) for pitch in self.pitch
        ]
        off_axis = {} if self.kind in METHODS else self.some(bandwidth=[0.5, [0.8, 0.3]])
        if self.chance(0.25):
            far = 8 * max(self.size) * max(self.pitch) ** 2 / min(self.wavelengths)
            position = [sines[0] * far, sines[1] * far, self.pick([-far, far])]
            return {"off_axis": off_axis, "reference": {"position": position}}
        x, y = (math.degrees(math.asin(sine)) for sine in sines)
        return {"off_axis": off_axis | self.some(angle=[[x, y], [0, y], [x, 0]])}

    def slm(self) -> Json:
        keys = self.some(flip=["x", "y", "xy"])
        if self.encoding in REAL_ENCODINGS:
            return keys
        keys |= self.some(conjugate=[True], correction=[self.image((self.size[1], self.size[0]))])
        if self.bits < 4 or self.chance(0.6):
            ranges = [self.dice.uniform(1.5, 3) for _ in self.wavelengths]
            return keys | self.some(phase_range=[ranges[0], ranges])
        levels = sorted(self.dice.sample(range(2**self.bits), min(2**self.bits // 2, 256)))
        np.savetxt(self.folder / "lut.txt", levels, fmt="%d")
        return keys | {"lut": "lut.txt"}

    def hardware(self) -> Json:
        keys: Json = {"encoding": self.encoding}
        if self.encoding != "complex":
            keys["bits"] = self.bits
        if self.encoding in ("double-phase", "amplitude"):
            keys |= self.some(scale=[self.dice.uniform(0.5, 4)])
        if self.encoding in REAL_ENCODINGS:
            keys |= self.some(invert=[True])
        if self.kind == "dither":
            keys["dither"] = "error-diffusion"
        if self.kind == "slm" or (self.encoding != "complex" and self.chance(0.15)):
            keys["slm"] = self.slm()
        if self.kind in METHODS:
            keys["optimize"] = {"method": self.kind, "iterations": self.dice.randint(1, 6)}
        if self.kind == "binary-search":
            keys["optimize"] |= self.some(alpha=[0, 3], restarts=[2, 5])
        return keys

    def case(self) -> Case:
        scene = {"size": self.size, "pitch": self.pitch, "wavelength": self.wavelengths}
        keys = self.some(
            seed=[self.dice.getrandbits(63), 1],
            padding=["none", "full"],
            band_limit=[False],
            precision=["double"],
        )
        suffixes = [".tif", ".npy"]
        if self.encoding != "complex":
            suffixes += [".png", ".bmp"] if self.bits <= 8 else [".png"]
        case = Case(
            self.kind,
            scene | keys | self.objects() | self.carrier() | self.hardware(),
            self.pick(suffixes),
        )
        if self.kind not in (*METHODS, "tight memory, one layer"):
            case.flags += ["--schedule", self.pick(["fused", "fused", "stepwise"])]
        if self.kind == "tiles":
            case.flags += ["--tile", str(self.dice.randint(24, 100))]
        if self.kind in TIGHT_MEMORY:
            case.memory_share = self.dice.uniform(0.1, 0.4)
        return case

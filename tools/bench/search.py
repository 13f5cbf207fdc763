#!/usr/bin/env python3
"""Measures the binary search for docs/foci.md, and draws its picture.

Every figure of quality comes from the saved file, through the NumPy propagation below, which
shares no code with the library. Rows for the GPU are skipped where there is none.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Array = Any
Scene = dict[str, Any]

SCENES = Path(__file__).resolve().parents[2] / "scenes"
ALPHA = 1.5


@dataclass
class Hologram:
    levels: Array
    result: dict[str, Any]  # from the report; empty unless optimised


class Generator:
    def __init__(self, programs: Path, folder: Path, flags: list[str]) -> None:
        self.program, self.folder, self.flags = programs / "cgh-gen", folder, flags

    def render(self, scene: Scene, *flags: str) -> Hologram:
        path, output, report = (self.folder / name for name in ("s.json", "h.png", "r.json"))
        path.write_text(json.dumps(scene))
        command = [self.program, path, "-o", output, "--report", report, *self.flags, *flags]
        subprocess.run([str(word) for word in command] + ["--quiet"], check=True)
        optimization = json.loads(report.read_text()).get("optimization")
        levels = np.asarray(Image.open(output)).astype(float)
        return Hologram(levels, optimization["results"][0] if optimization else {})

    def has_gpu(self) -> bool:
        command = [self.program, SCENES / "ultrasound.json", "--dry-run", "--device", "gpu"]
        return subprocess.run([str(word) for word in command], capture_output=True).returncode == 0


def metres(length: str) -> float:
    return float(length.removesuffix("mm")) * 1e-3


class Sound:
    """The ultrasound example, with Rayleigh-Sommerfeld sums over its pixels."""

    def __init__(self, millimetres: Array = None) -> None:
        self.scene = json.loads((SCENES / "ultrasound.json").read_text())
        if millimetres is not None:
            self.scene["points"] = [{"position": [f"{n}mm" for n in own]} for own in millimetres]
        self.pitch, self.wavelength = metres(self.scene["pitch"]), metres(self.scene["wavelength"])
        self.axis = (np.arange(self.scene["size"]) - self.scene["size"] // 2) * self.pitch
        self.points = [[metres(n) for n in point["position"]] for point in self.scene["points"]]
        self.waves = np.array([self.wave(*point) for point in self.points])

    def wave(self, x: float, y: float, z: float) -> Array:
        distance = np.sqrt((self.axis - x) ** 2 + (self.axis[:, None] - y) ** 2 + z**2)
        phasor = np.exp(np.sign(z) * 2j * np.pi * distance / self.wavelength)
        return self.pitch**2 * z / (1j * self.wavelength * distance**2) * phasor

    def objective(self, clear: Array) -> float:
        amplitudes = abs((self.waves * clear).sum(axis=(1, 2)))
        return float(amplitudes.mean() - ALPHA * amplitudes.std())

    def thresholded(self, phases: Array) -> Array:
        return np.tensordot(np.exp(2j * np.pi * phases), self.waves, 1).real > 0

    def focal_plane(self, clear: Array) -> Array:
        size = len(self.axis)
        offsets = np.fft.fftfreq(2 * size) * 2 * size * self.pitch
        z = self.points[0][2]
        distance = np.sqrt(offsets**2 + offsets[:, None] ** 2 + z**2)
        kernel = self.pitch**2 * z / self.wavelength / distance**2
        kernel = np.fft.fft2(kernel * np.exp(2j * np.pi * distance / self.wavelength))
        return abs(np.fft.ifft2(np.fft.fft2(clear, kernel.shape) * kernel))[:size, :size]


def measure_search(generator: Generator, sound: Sound) -> tuple[Array, Hologram]:
    searched = generator.render(sound.scene)
    plain = sound.thresholded(np.zeros(len(sound.points)))
    phases = np.random.default_rng(0).random((64, len(sound.points)))
    starts = [sound.objective(sound.thresholded(own)) for own in phases]
    direct = generator.render(sound.scene | {"optimize": None})
    final = sound.objective(searched.levels)
    print("\n| Ultrasound hologram | Objective | The search's over it |\n|---|---|---|")
    for name, objective in {
        "Binary search, 64 restarts": final,
        "Without `optimize`": sound.objective(direct.levels),
        "Thresholded field": sound.objective(plain),
        "Thresholded with random phases, mean of 64": statistics.mean(starts),
        "Thresholded with random phases, best of 64": max(starts),
    }.items():
        print(f"| {name} | {objective:.3f} | {final / objective:.2f} |")
    return plain, searched


def measure_layouts(generator: Generator) -> None:
    print("\n| Ten random layouts | The search's over the thresholded field | Least | Greatest |")
    print("|---|---|---|---|")
    for name, near, far in (("At 10 mm", -10, -10), ("From 8 to 16 mm", -16, -8)):
        gains = []
        for places in np.random.default_rng(0).uniform([-4, -4, near], [4, 4, far], (10, 8, 3)):
            sound = Sound(places)
            plain = sound.objective(sound.thresholded(np.zeros(len(places))))
            gains.append(sound.objective(generator.render(sound.scene).levels) / plain)
        median = statistics.median(gains)
        print(f"| {name} | {median:.2f}, the median | {min(gains):.2f} | {max(gains):.2f} |")


def measure_speed(generator: Generator, sound: Sound, device: str, runs: int) -> None:
    def seconds(scene: Scene) -> float:
        results = [generator.render(scene, "--device", device).result for _ in range(runs)]
        return float(statistics.median(result["seconds"] for result in results))

    for size in (128, 256):
        whole = seconds(sound.scene | {"size": size})
        print(f"| Binary search, {size}², 8 foci, 64 restarts | {device} | {whole:.3f} s |")


def draw_foci(folder: Path, sound: Sound, plain: Array, searched: Array) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3.2), layout="constrained")
    panels = figure.subplots(1, 4)
    planes = [sound.focal_plane(clear) for clear in (plain, searched)]
    for i, (name, clear) in enumerate((("thresholded", plain), ("searched", searched))):
        panels[2 * i].imshow(clear, cmap="gray", interpolation="nearest")
        panels[2 * i].set_title(name)
        shown = panels[2 * i + 1].imshow(
            planes[i], cmap="inferno", vmin=0, vmax=np.max(planes), interpolation="nearest"
        )
        panels[2 * i + 1].set_title(f"its foci: objective {sound.objective(clear):.2f}")
    for axes in panels:
        axes.set_axis_off()
    figure.colorbar(shown, label="amplitude over the incident one")
    figure.savefig(folder / "ultrasound.png", dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=SCENES.parent / "build" / "bin")
    parser.add_argument("--pictures", type=Path, help="a folder to draw in; needs Matplotlib")
    parser.add_argument("--only", choices=["quality", "speed"])
    parser.add_argument("--threads")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    sound = Sound()
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--threads", options.threads] if options.threads else []
        generator = Generator(options.programs, Path(folder), flags)
        if options.only != "speed":
            plain, searched = measure_search(generator, sound)
            measure_layouts(generator)
            if options.pictures:
                draw_foci(options.pictures, sound, plain, searched.levels)
        if options.only != "quality":
            print("\n| Work | Device | Time |\n|---|---|---|")
            for device in ["cpu"] + ["gpu"] * generator.has_gpu():
                measure_speed(generator, sound, device, options.runs)


if __name__ == "__main__":
    main()

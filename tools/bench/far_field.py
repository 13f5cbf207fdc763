#!/usr/bin/env python3
"""Measures the far field for docs/far-field.md, by direct sums over the saved files.

Needs NumPy, Pillow and tifffile. slmsuite runs beside each set of spots, where it is installed.
"""

import argparse
import importlib.util
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

SIDE, PITCH, WAVELENGTH, FOCAL_LENGTH, WAIST = 1024, 8e-6, 810e-9, 0.2, 3e-3
RIG = {"size": SIDE, "pitch": PITCH, "wavelength": WAVELENGTH, "beam": {"waist": WAIST}}
BIN = WAVELENGTH * FOCAL_LENGTH / (SIDE * PITCH)  # the step of the DFT's grid
ROOT = Path(__file__).parents[2]
# It prints the time of a second, warm optimisation, if it is asked for one.
SLMSUITE = """
import sys, time, numpy as np
from slmsuite.holography.algorithms import CompressedSpotHologram, SpotHologram
from slmsuite.hardware.slms.simulated import SimulatedSLM
from slmsuite.hardware.cameras.simulated import SimulatedCamera
from slmsuite.hardware.cameraslms import FourierSLM
spots, (side, pitch, wavelength, f, waist) = np.load(sys.argv[1]), map(float, sys.argv[3:8])
side = int(side)
x = (np.arange(side) - side // 2) * pitch
beam = np.exp(-(x[None] ** 2 + x[:, None] ** 2) / waist**2)
for _ in range(int(sys.argv[8])):
    if spots[:, 2].any():
        slm = SimulatedSLM((side, side), pitch_um=(pitch * 1e6,) * 2, wav_um=wavelength * 1e6)
        slm.source["amplitude"] = beam
        vectors = np.vstack([spots[:, :2].T / f, spots[:, 2] * wavelength / f**2])
        bench = FourierSLM(SimulatedCamera(slm), slm)
        hologram = CompressedSpotHologram(vectors, basis="kxy", cameraslm=bench)
    else:
        bins = spots[:, :2].T * side * pitch / (wavelength * f) + side // 2
        padding = 1 if np.allclose(bins, bins.round()) else 2  # it rounds each spot to a bin
        shape = (padding * side,) * 2
        hologram = SpotHologram(shape, padding * bins, basis="knm", amp=beam, slm_shape=beam.shape)
    start = time.perf_counter()
    hologram.optimize("WGS-Kim", maxiter=30, verbose=False)
    phase = hologram.get_phase()
    seconds = time.perf_counter() - start
np.save(sys.argv[2], phase)
print(seconds)
"""


@dataclass
class Run:
    light: np.ndarray
    seconds: float
    fit_seconds: float


def places(pitch: float) -> np.ndarray:
    return (np.arange(SIDE) - SIDE // 2) * pitch


def beam() -> np.ndarray:
    across = np.exp(-((places(PITCH) / WAIST) ** 2))
    return np.outer(across, across)


def waves(positions: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """The conjugate waves of spots along one axis, a row for each."""
    x = places(PITCH)
    turns = np.outer(positions, x) + np.outer(depths, x**2) / (2 * FOCAL_LENGTH)
    return np.exp(-2j * np.pi * turns / (WAVELENGTH * FOCAL_LENGTH))


def behind_lens(light: np.ndarray, spots: np.ndarray, fill: float) -> np.ndarray:
    x, y, dz = spots.T
    fields = ((waves(y, dz) @ (light * beam())) * waves(x, dz)).sum(1) / beam().sum()
    dimming = np.sinc(fill * PITCH * spots[:, :2] / (WAVELENGTH * FOCAL_LENGTH)).prod(1)
    return abs(fields * dimming) ** 2


def evenness(intensities: np.ndarray) -> str:
    spread = np.ptp(intensities) / (intensities.max() + intensities.min())
    return f"{100 * spread:.2f}%, {100 * intensities.sum():.1f}%"


def grid(count: int, spacing: float, centre: float) -> np.ndarray:
    line = (np.arange(count) - (count - 1) / 2) * spacing + centre
    return np.array([(x, y, 0) for y in line for x in line])


def scattered(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform((-5e-3, -5e-3, -5e-3), (5e-3, 5e-3, 5e-3), (count, 3))


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder

    def timed(self, command: list[object]) -> tuple[float, str]:
        start = time.perf_counter()
        words = [str(word) for word in command]
        output = subprocess.run(words, check=True, capture_output=True, text=True).stdout
        return time.perf_counter() - start, output

    def ours(self, scene: dict[str, Any]) -> Run:
        path, output, report = (self.folder / name for name in ("s.json", "h.tif", "r.json"))
        path.write_text(json.dumps(scene))
        command = [self.arguments.programs / "cgh-gen", path, "-o", output, "--report", report]
        times = []
        for _ in range(self.arguments.runs):
            seconds = self.timed([*command, "--device", self.arguments.device])[0]
            result = json.loads(report.read_text())["optimization"]["results"][0]
            times.append((seconds, result["seconds"]))
        light = np.exp(2j * np.pi * tifffile.imread(output) / 2 ** scene.get("bits", 8))
        return Run(light, *(statistics.median(column) for column in zip(*times, strict=True)))

    def slmsuite(self, spots: np.ndarray) -> str:
        np.save(self.folder / "spots.npy", spots)
        files = [self.folder / "spots.npy", self.folder / "phase.npy"]
        runs = 2 if self.arguments.device == "gpu" else 1
        rig = [SIDE, PITCH, WAVELENGTH, FOCAL_LENGTH, WAIST, runs]
        seconds, output = self.timed([sys.executable, "-c", SLMSUITE, *files, *rig])
        light = np.exp(1j * np.load(files[1]))
        # Its own signs are judged: whichever way round gives the spots more light.
        turned = [behind_lens(light, spots * (s, s, z), 0) for s in (1, -1) for z in (1, -1)]
        fit_seconds = float(output.split()[-1])
        return f"{evenness(max(turned, key=np.sum))} | {seconds:.2f} | {1e3 * fit_seconds:.0f}"

    def spots(self, spots: np.ndarray, fill: float) -> str:
        np.save(self.folder / "spots.npy", spots)
        target = {"focal_length": FOCAL_LENGTH, "spots": "spots.npy", "fill": fill}
        run = self.ours(RIG | {"far_field": target, "optimize": {"method": "weighted-gs"}})
        figures = self.row(evenness(behind_lens(run.light, spots, fill)), run)
        # Without a GPU, its sum over many spots in depth takes minutes.
        is_slow = self.arguments.device == "cpu" and spots[:, 2].any() and len(spots) > 100
        has_peer = fill == 0 and not is_slow and importlib.util.find_spec("slmsuite")
        return f"{figures} | {self.slmsuite(spots)}" if has_peer else figures

    def flat_top(self) -> str:
        scene = json.loads((ROOT / "scenes/flat-top.json").read_text())
        scene["far_field"] |= {"image": str(ROOT / "scenes/flat-top.png"), "fill": 0}
        run, step = self.ours(scene), BIN / 2
        x = np.arange(-80, 81) * step
        lit = run.light * beam()
        intensity = abs(waves(x, 0 * x) @ lit @ waves(x + 1e-3, 0 * x).T) ** 2
        radius = np.hypot(x[None], x[:, None])
        top = (intensity / np.exp(-2 * np.minimum(radius / 593e-6, 1) ** 16))[radius < 455e-6]
        share = intensity[radius < 712e-6].sum() / (4 * SIDE**2 * (abs(lit) ** 2).sum())
        return self.row(f"{100 * top.std() / top.mean():.2f}% rms, {100 * share:.1f}%", run)

    def splitter(self, fill: float) -> str:
        pitch, wavelength = 2e-6, 532e-9
        target = {"distance": 1, "spots": {"grid": 5, "spacing": 0.02}, "fill": fill}
        plate = {"size": SIDE, "pitch": pitch, "wavelength": wavelength, "bits": 3}
        run = self.ours(plate | {"far_field": target, "optimize": {"method": "weighted-gs"}})
        intensities = []
        for x, y, _ in grid(5, 0.02, 0):
            ranges = np.sqrt((places(pitch) - x) ** 2 + (places(pitch)[:, None] - y) ** 2 + 1)
            field = (run.light * np.exp(2j * np.pi * ranges / wavelength)).mean()
            sines = np.array([x, y]) / np.sqrt(x * x + y * y + 1)
            intensities.append(abs(field * np.sinc(fill * pitch * sines / wavelength).prod()) ** 2)
        return self.row(evenness(np.array(intensities)), run)

    @staticmethod
    def row(quality: str, run: Run) -> str:
        return f"{quality} | {run.seconds:.2f} | {1e3 * run.fit_seconds:.1f}"

    def rows(self) -> Iterator[str]:
        sets = {
            "10 x 10 at 237 um": grid(10, 12 * BIN, 152 * BIN),
            "32 x 32 at 146 um": grid(32, 146e-6, 3e-3),
            "100 spots in depth": scattered(100),
            "1024 spots in depth": scattered(1024),
        }
        for fill in (0, 1):
            for name, spots in sets.items():
                if re.search(self.arguments.only, title := f"{name}, fill {fill}"):
                    yield f"{title} | {self.spots(spots, fill)}"
            if re.search(self.arguments.only, title := f"splitter, fill {fill}"):
                yield f"{title} | {self.splitter(fill)}"
        if re.search(self.arguments.only, "flat top"):
            yield f"flat top | {self.flat_top()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--device", choices=("cpu", "gpu"), default="cpu")
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--runs", type=int, default=3, help="take the median of this many")
    figures = "Evenness, light | Process, s | Optimiser, ms"
    print(f"| Work | {figures} | slmsuite: {figures} |\n{'|---' * 7}|")
    with tempfile.TemporaryDirectory() as folder:
        for row in Bench(parser.parse_args(), Path(folder)).rows():
            print(f"| {row} |", flush=True)


if __name__ == "__main__":
    main()

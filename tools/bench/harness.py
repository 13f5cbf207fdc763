"""Runs and times the programs."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

IMAGE_SIDE, CARRIER_DEGREES = 1024, 3.813
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none -n"
SCIPY_TRANSFORM = """
import sys, time, numpy, scipy.fft
size, in_place = int(sys.argv[1]), sys.argv[2] == "in-place"
values = numpy.random.default_rng(0).random((size, 2 * size), "float32").view("complex64")
scipy.fft.fft2(values[:64], workers=-1)
start = time.perf_counter()
scipy.fft.fft2(values, workers=-1, overwrite_x=in_place)
print(time.perf_counter() - start)
"""


@dataclass
class Result:
    seconds: float
    peers: dict[str, float] = field(default_factory=dict)
    detail: dict[str, object] = field(default_factory=dict)
    note: str = ""


@dataclass
class Row:
    name: str
    measure: Callable[[], Result]


class Bench:
    def __init__(
        self, programs: Path, peers: Path | None, folder: Path, disk: Path, runs: int
    ) -> None:
        self.programs, self.peers, self.folder, self.runs = programs, peers, folder, runs
        self.disk = disk
        self.output = folder / "hologram.tif"
        self.cores = sorted(os.sched_getaffinity(0))
        for index in range(3):
            noise = random.Random(index).randbytes(IMAGE_SIDE**2)
            Image.frombytes("L", (IMAGE_SIDE, IMAGE_SIDE), noise).save(folder / f"{index}.png")

    def execute(self, command: list[object], two_cores: bool) -> str:
        os.sched_setaffinity(0, self.cores[:2] if two_cores else self.cores)
        words = [str(word) for word in command]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    def time_process(
        self, command: list[object], two_cores: bool, keeps: Path | None = None
    ) -> float:
        """From the start of the process to its end, with no earlier output to replace."""
        times = []
        for _ in range(self.runs):
            if keeps:
                keeps.unlink(missing_ok=True)
            start = time.perf_counter()
            try:
                self.execute(command, two_cores)
                times.append(time.perf_counter() - start)
            finally:
                self.output.unlink(missing_ok=True)
        return statistics.median(times)

    def write_scene(self, size: int, layers: int) -> Path:
        scene = {
            "size": size,
            "pitch": "1um",
            "wavelength": "532nm",
            "padding": "none",
            "band_limit": False,
            "off_axis": {"angle": [0, CARRIER_DEGREES]},
            "layers": [{"image": f"{i % 3}.png", "distance": f"{20 + i}mm"} for i in range(layers)],
        }
        path = self.folder / "scene.json"
        path.write_text(json.dumps(scene))
        return path

    def has_gpu(self) -> bool:
        command = [self.programs / "cgh-gen", self.write_scene(64, 1), "--dry-run", "--device=gpu"]
        return subprocess.run([str(word) for word in command], capture_output=True).returncode == 0

    def has_mkl(self) -> bool:
        command = [str(self.programs / "hifft-bench"), "--size=64", "--algorithms=mkl"]
        return subprocess.run(command, capture_output=True).returncode == 0

    def hologram(self, size: int, layers: int, flags: str, peers: str, two_cores: bool) -> Result:
        report = self.folder / "report.json"
        command = [self.programs / "cgh-gen", self.write_scene(size, layers), "-o", self.output]
        seconds = self.time_process([*command, "--report", report, *flags.split()], two_cores)
        result = Result(seconds, detail=json.loads(report.read_text()) | {"layers": layers})
        for peer in peers.split() if self.peers else []:
            script = f"{self.peers}/{peer}_baseline.py"
            result.peers[peer] = self.time_process(
                [sys.executable, script, size, layers, self.output], two_cores
            )
        return result

    def refocusing(self, size: int) -> Result:
        """Pictures at the distances of three layers, from a TIFF."""
        plate, report = self.folder / "plate.tif", self.folder / "report.json"
        self.execute([self.programs / "cgh-gen", self.write_scene(size, 3), "-o", plate], False)
        command = [self.programs / "cgh-reconstruct", plate, "--report", report]
        seconds = self.time_process([*command, "-o", self.folder / "view.png"], False)
        plate.unlink()
        return Result(seconds, detail=json.loads(report.read_text()))

    def first_run(self, size: int) -> Result:
        """Each run finds the cache of kernels empty."""
        script = 'XDG_CACHE_HOME=$(mktemp -d -p "$0") "$@"'
        command = [self.programs / "cgh-gen", self.write_scene(size, 3), "-o", self.output]
        return Result(self.time_process(["sh", "-c", script, self.folder, *command], False))

    def eyes(self, size: int, count: int, two_cores: bool) -> Result:
        """Views of a binary plate from up to 15 degrees to each side, reading included."""
        plate, report = self.folder / "plate.tif", self.folder / "report.json"
        scene = self.write_scene(size, 1)
        settings = ["--set=encoding=binary", "--set=layers.0.distance=40mm"]
        self.execute([self.programs / "cgh-gen", scene, "-o", plate, *settings], two_cores)
        eyes = [f"--eye={x}mm,20mm,300mm" for x in (0, -80, 80, -40, 40)[:count]]
        command = [self.programs / "cgh-reconstruct", plate, *eyes, "--report", report]
        device = "--device=cpu" if two_cores else "--device=gpu"
        seconds = self.time_process([*command, device, "-o", self.folder / "eye.png"], two_cores)
        plate.unlink()
        return Result(seconds, detail=json.loads(report.read_text()))

    def transform(self, size: int, flags: str, rivals: str, two_cores: bool) -> Result:
        command = [self.programs / "hifft-bench", "--size", size, "--runs", self.runs, "--json"]
        names = ["--algorithms", f"hifft,{rivals}"]
        ours, *others = json.loads(self.execute([*command, *names, *flags.split()], two_cores))
        peers = {other["algorithm"]: other["seconds"] for other in others}
        for form in ("copying", "in-place") if two_cores else ():
            script: list[object] = [sys.executable, "-c", SCIPY_TRANSFORM, size, form]
            times = [float(self.execute(script, two_cores)) for _ in range(self.runs)]
            peers[f"scipy {form}"] = statistics.median(times)
        return Result(ours["seconds"], peers, {"algorithms": [ours, *others]})

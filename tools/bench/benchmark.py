#!/usr/bin/env python3
"""Runs the benchmarks of docs/performance.md beside their peers, and prints the table.

Needs Pillow, NumPy and SciPy. Rows for the GPU are skipped where there is none.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from PIL import Image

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


@dataclass
class Row:
    name: str
    measure: Callable[[], Result]


class Bench:
    def __init__(self, programs: Path, peers: Path | None, folder: Path, runs: int) -> None:
        self.programs, self.peers, self.folder, self.runs = programs, peers, folder, runs
        self.output = folder / "hologram.tif"
        self.cores = sorted(os.sched_getaffinity(0))
        for index in range(3):
            noise = random.Random(index).randbytes(1024 * 1024)
            Image.frombytes("L", (1024, 1024), noise).save(folder / f"{index}.png")

    def execute(self, command: list[object], two_cores: bool) -> str:
        os.sched_setaffinity(0, self.cores[:2] if two_cores else self.cores)
        words = [str(word) for word in command]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    def time_process(self, command: list[object], two_cores: bool) -> float:
        """From the start of the process to its end, with no earlier output to replace."""
        times = []
        for _ in range(self.runs):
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
            "off_axis": {"angle": [0, 3.813]},
            "layers": [{"image": f"{i % 3}.png", "distance": f"{20 + i}mm"} for i in range(layers)],
        }
        path = self.folder / "scene.json"
        path.write_text(json.dumps(scene))
        return path

    def has_gpu(self) -> bool:
        command = [self.programs / "cgh-gen", self.write_scene(64, 1), "--dry-run", "--device=gpu"]
        return subprocess.run([str(word) for word in command], capture_output=True).returncode == 0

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

    def warm_frame(self) -> Result:
        """The last of several calls in one process: all of it, and its passes alone."""
        report = self.folder / "report.json"
        examples, size = Path(__file__).parents[2] / "scenes", (1920, 1080)
        Image.open(examples / "balls.png").resize(size).save(self.folder / "balls.png")
        # Every one of the 32 planes has pixels in every row, which is the most work.
        ramp = Image.linear_gradient("L").rotate(90).resize(size)
        ramp.save(self.folder / "balls-depth.png")
        scene = shutil.copy(examples / "colour-rgbd.json", self.folder)
        self.execute([self.programs / "warm-frame", scene, self.output, report], two_cores=False)
        self.output.unlink()
        detail = json.loads(report.read_text())
        passes = sum(v for k, v in detail["steps"].items() if k not in ("start", "read", "save"))
        return Result(detail["seconds"], {"its passes alone": passes}, detail)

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


DEFAULTS = "--set padding=auto --set band_limit=true"


def gpu_rows(bench: Bench) -> Iterator[Row]:
    def hologram(name: str, size: int, layers: int = 3, flags: str = "", peers: str = "") -> Row:
        measure = partial(bench.hologram, size, layers, flags, peers, two_cores=False)
        return Row(f"gpu: {size}, {layers} layers{name}", measure)

    for size in (1080, 2500, 8000):
        yield hologram("", size, peers="cupy scipy")
    for size in (20000, 40000):
        yield hologram("", size, peers="cupy")
    yield hologram("", 40000, 32, peers="cupy")
    for size, layers in ((80000, 3), (80000, 10), (80000, 30), (120000, 3)):
        yield hologram("", size, layers)
    yield hologram(", double", 60000, flags="--set precision=double")
    yield hologram(", 8G of GPU memory", 80000, flags="--gpu-memory 8G")
    for size in (40000, 80000):
        yield hologram(", default padding", size, flags=DEFAULTS)
    yield hologram(", occluding", 40000, 32, flags="--set occlusion=silhouette")
    yield Row("gpu: warm colour RGB-D frame", bench.warm_frame)
    # FFTW's 2D plan would take many minutes at the larger size.
    for name, size, flags, rivals in (
        ("", 8000, "", "cufft,fftw"),
        ("", 80000, "", "cufft,fftw-barrier"),
        (", 8G of GPU memory", 80000, "--gpu-memory 8G", "cufft,chen,ogata"),
    ):
        measure = partial(bench.transform, size, flags, rivals, two_cores=False)
        yield Row(f"gpu: transform of {size}{name}", measure)


def cpu_rows(bench: Bench) -> Iterator[Row]:
    for name, size, layers, flags, peers in (
        ("", 800, 3, "", "scipy"),
        ("", 2500, 3, "", "scipy"),
        ("", 8000, 3, "", "scipy"),
        (", 800M of memory", 8000, 3, "--memory 800M", ""),
        (", default padding", 8000, 3, DEFAULTS, ""),
        ("", 8000, 10, "", ""),
        ("", 8000, 30, "", ""),
        ("", 25600, 3, "", ""),
    ):
        measure = partial(bench.hologram, size, layers, f"--device cpu {flags}", peers, True)
        yield Row(f"two cores: {size}, {layers} layers{name}", measure)
    measure = partial(bench.transform, 12000, "--device cpu", "fftw-barrier", True)
    yield Row("two cores: transform of 12000", measure)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[2] / "build/bin")
    parser.add_argument("--peers", type=Path, help="holds cupy_baseline.py and scipy_baseline.py")
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--runs", type=int, default=3, help="take the median of this many")
    parser.add_argument("--json", type=Path, help="also save every figure here, for plot.py")
    arguments = parser.parse_args()

    results, failed = {}, False
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        bench = Bench(arguments.programs, arguments.peers, Path(folder), arguments.runs)
        on_gpu = list(gpu_rows(bench)) if bench.has_gpu() else []
        if not on_gpu:
            print("No GPU: its rows are skipped.\n")
        print("| Work | Seconds | Peers: seconds (times as long) |\n|---|---|---|")
        for row in [*on_gpu, *cpu_rows(bench)]:
            if not re.search(arguments.only, row.name):
                continue
            try:
                result = row.measure()
            except subprocess.CalledProcessError as error:
                print(f"| {row.name} | failed | {error.stderr.strip()[-200:]} |", flush=True)
                failed = True
                continue
            peers = (f"{k} {v:.3f} ({v / result.seconds:.2f})" for k, v in result.peers.items())
            print(f"| {row.name} | {result.seconds:.3f} | {', '.join(peers)} |", flush=True)
            results[row.name] = asdict(result)
            if arguments.json:
                arguments.json.write_text(json.dumps(results, indent=1))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Runs the benchmarks of docs/performance.md beside their peers, and prints the table.

Needs Pillow, NumPy, SciPy and tifffile. Rows for the GPU are skipped where there is none.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

from beyond import beyond_rows
from harness import Bench, Row
from masks import mask_rows
from video import video_rows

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
    yield Row("gpu: 80000, 3 layers, empty cache", partial(bench.first_run, 80000))
    yield Row("gpu: 80000, refocused at 3 distances", partial(bench.refocusing, 80000))
    yield Row("gpu: 5 eye views of 60000", partial(bench.eyes, 60000, 5, two_cores=False))
    yield from video_rows(bench)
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
    for count in (1, 5):
        yield Row(f"two cores: {count} eye views of 20000", partial(bench.eyes, 20000, count, True))
    rivals = "fftw-barrier,mkl" if bench.has_mkl() else "fftw-barrier"
    measure = partial(bench.transform, 12000, "--device cpu", rivals, True)
    yield Row("two cores: transform of 12000", measure)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[2] / "build/bin")
    parser.add_argument("--peers", type=Path, help="holds cupy_baseline.py and scipy_baseline.py")
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--runs", type=int, default=3, help="take the median of this many")
    parser.add_argument("--json", type=Path, help="also save every figure here, for plot.py")
    parser.add_argument("--disk", default="/var/tmp", help="a folder for the rows beyond memory")
    arguments = parser.parse_args()

    results, failed = {}, False
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm") as folder,
        tempfile.TemporaryDirectory(dir=arguments.disk) as disk,
    ):
        bench = Bench(arguments.programs, arguments.peers, Path(folder), Path(disk), arguments.runs)
        on_gpu = list(gpu_rows(bench)) if bench.has_gpu() else []
        if not on_gpu:
            print("No GPU: its rows are skipped.\n")
        print("| Work | Seconds | Peers: seconds (times as long) |\n|---|---|---|")
        others = [*beyond_rows(bench, bool(on_gpu)), *mask_rows(bench, bool(on_gpu))]
        for row in [*on_gpu, *others, *cpu_rows(bench)]:
            if not re.search(arguments.only, row.name):
                continue
            try:
                result = row.measure()
            except subprocess.CalledProcessError as error:
                print(f"| {row.name} | failed | {error.stderr.strip()[-200:]} |", flush=True)
                failed = True
                continue
            peers = (f"{k} {v:.3f} ({v / result.seconds:.2f})" for k, v in result.peers.items())
            remarks = result.note or ", ".join(peers)
            print(f"| {row.name} | {result.seconds:.3f} | {remarks} |", flush=True)
            results[row.name] = asdict(result)
            if arguments.json:
                arguments.json.write_text(json.dumps(results, indent=1))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

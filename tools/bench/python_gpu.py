#!/usr/bin/env python3
"""Times the Python package on a GPU, for docs/python.md. Needs cghgen, PyTorch and Pillow."""

import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cghgen
import far_field
import numpy as np
import torch
import video
from PIL import Image

WARM_UPS, CALLS, FRAMES = 5, 20, 5
SHIFT = 4e-6


def milliseconds(call: Callable[[], object], repeats: int = 1) -> float:
    """The median time until the GPU has finished too."""
    times = []
    for _ in range(WARM_UPS + CALLS):
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / repeats)
    return 1e3 * statistics.median(times[WARM_UPS:])


def moving_spots(spots: Any, together: bool) -> str:  # noqa: ANN401
    def scene(places: object, **optimize: float) -> dict[str, Any]:
        target = {"focal_length": far_field.FOCAL_LENGTH, "spots": places, "fill": 0}
        return far_field.RIG | {"far_field": target, "optimize": optimize}

    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 1 if together else len(spots))
    step = SHIFT * np.stack([np.cos(angles), np.sin(angles), 0 * angles], 1)
    optimizer = cghgen.Optimizer(scene(spots), device="gpu")
    optimizer.run()
    moves: list[tuple[Any, Any]] = []

    def move() -> None:
        places = spots + step * (1, 2, 1, 0)[len(moves) % 4]
        moves.append((places, optimizer.update(scene(places, tolerance=0.01))))

    taken = milliseconds(move)
    spreads, laps = [], []
    for places, hologram in moves[-4:]:
        found = far_field.behind_lens(np.exp(2j * np.pi * hologram.levels / 256), places, 0)
        spreads.append(np.ptp(found) / (found.max() + found.min()))
        laps.append((hologram.report or {})["optimization"]["results"][0]["iterations"])
    return f"{taken:.2f} ms, {max(laps)} iterations, a spread of {100 * max(spreads):.2f}%"


def rgbd_frames(on_gpu: bool, threads: int = 1) -> str:
    """With several threads, one frame's pictures are read while the GPU works on another."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        video.draw_pictures(folder, "RGB", 1)
        keys: dict[str, Any] = video.rgbd_keys(folder, "", "")
        for key, file in (("image", "RGB0.png"), ("depth", "depth.png")):
            pixels = np.array(Image.open(folder / file))
            keys["rgbd"][key] = torch.tensor(pixels, device="cuda") if on_gpu else pixels
    render = partial(cghgen.render, keys, device="gpu")

    def render_on(stream: torch.cuda.Stream) -> None:
        with torch.cuda.stream(stream):
            for _ in range(FRAMES):
                render()

    streams = [torch.cuda.Stream() for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        taken = milliseconds(lambda: list(pool.map(render_on, streams))) / (threads * FRAMES)
    return f"{taken:.2f} ms, {1e3 / taken:.0f} frames a second"


def gradients(count: int = 1, on_one_thread: bool = False) -> str:
    """By default PyTorch hands each backward pass to another thread, which has to wake."""
    (width, height), pitch, wavelength, distance = video.SIZE, 8e-6, 520e-9, 0.05
    fy, fx = (torch.fft.fftfreq(2 * n, pitch, dtype=torch.float64) for n in (height, width))
    fz = (wavelength**-2 - fx**2 - fy[:, None] ** 2).sqrt()
    kernel = torch.exp(2j * torch.pi * distance * fz).to("cuda", torch.complex64)
    field = torch.randn(count, height, width, dtype=torch.complex64, device="cuda").requires_grad_()
    pull = torch.randn_like(field)

    def ours() -> torch.Tensor:
        return cghgen.propagate(field, distance, pitch=pitch, wavelength=wavelength, padding="full")

    def theirs() -> torch.Tensor:
        return torch.fft.ifft2(torch.fft.fft2(field, kernel.shape) * kernel)[:, :height, :width]

    def gradient(carry: Callable[[], torch.Tensor]) -> torch.Tensor:
        return torch.autograd.grad(carry(), field, pull)[0]

    with torch.autograd.set_multithreading_enabled(not on_one_thread):
        own, peer = (milliseconds(partial(gradient, carry), 10) for carry in (ours, theirs))
    miss = (gradient(ours) - gradient(theirs)).norm() / gradient(theirs).norm()
    return f"{own:.3f} ms; torch.fft {peer:.3f} ms ({peer / own:.2f}); they differ by {miss:.0e}"


def main() -> None:
    grid = far_field.grid(32, 146e-6, 3e-3)
    print("| Work | Result |\n|---|---|")
    for name, measure in (
        ("1,024 spots moved together", partial(moving_spots, grid, together=True)),
        ("1,024 spots moved separately", partial(moving_spots, grid, together=False)),
        ("RGB-D, tensors on the GPU", partial(rgbd_frames, on_gpu=True)),
        ("The same from two threads", partial(rgbd_frames, on_gpu=True, threads=2)),
        ("RGB-D, NumPy arrays", partial(rgbd_frames, on_gpu=False)),
        ("Propagation and its gradient", gradients),
        ("The same on one thread", partial(gradients, on_one_thread=True)),
        ("The same for 8 fields at once", partial(gradients, 8)),
    ):
        print(f"| {name} | {measure()} |", flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures the optimisers for docs/optimization.md, and draws its pictures.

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
WIDTH, HEIGHT, PITCH, WAVELENGTH, DISTANCE = 728, 528, 8e-6, 532e-9, 50e-3
METHODS = {"direct": 0, "gerchberg-saxton": 100, "gradient": 300}
ALPHA = 1.5


@dataclass
class Hologram:
    levels: Array
    result: dict[str, Any]  # from the report; empty unless optimised


@dataclass
class Picture:
    amplitude: Array  # at the scale that fits best
    psnr: float
    light_share: float
    result: dict[str, Any]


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


def picture_scene(image: Path, method: str, **changes: object) -> Scene:
    layer = {"image": str(image.resolve()), "distance": DISTANCE, "fit": "native"}
    optimize = {"method": method, "iterations": METHODS[method]} if METHODS[method] else None
    optics = {"size": [WIDTH, HEIGHT], "pitch": PITCH, "wavelength": WAVELENGTH, "padding": "full"}
    return optics | {"layers": [layer], "optimize": optimize} | changes


def wanted_amplitude(image: Path) -> Array:
    """The part of the image that lies on the hologram."""
    stored = np.asarray(Image.open(image).convert("RGB")) / 255
    light = np.where(stored <= 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)
    top, left = max(-((HEIGHT - light.shape[0]) // 2), 0), max(-((WIDTH - light.shape[1]) // 2), 0)
    return np.sqrt(light @ [0.2126, 0.7152, 0.0722])[top : top + HEIGHT, left : left + WIDTH]


def refocus(field: Array) -> Array:
    """With full padding. The band limit keeps every frequency at this distance."""
    fy, fx = np.fft.fftfreq(2 * HEIGHT, PITCH)[:, None], np.fft.fftfreq(2 * WIDTH, PITCH)
    transfer = np.exp(-2j * np.pi * DISTANCE * np.sqrt(WAVELENGTH**-2 - fx**2 - fy**2))
    return np.fft.ifft2(np.fft.fft2(field, transfer.shape) * transfer)


def judge(hologram: Hologram, wanted: Array, bits: int = 8) -> Picture:
    rows, columns = wanted.shape
    top, left = (HEIGHT - rows) // 2, (WIDTH - columns) // 2
    field = refocus(np.exp(2j * np.pi * hologram.levels / 2**bits))
    found = abs(field[top : top + rows, left : left + columns])
    fitted = found * (found * wanted).sum() / (found**2).sum()
    psnr = -10 * np.log10(((fitted - wanted) ** 2).mean())
    return Picture(fitted, psnr, (found**2).sum() / (WIDTH * HEIGHT), hologram.result)


def measure_photographs(generator: Generator, images: list[Path]) -> dict[str, dict[str, Picture]]:
    print("| Photograph | Direct | Gerchberg-Saxton, 100 | Gradient, 300 |\n|---|---|---|---|")
    table = {}
    for image in images:
        wanted = wanted_amplitude(image)
        row = table[image.name] = {
            method: judge(generator.render(picture_scene(image, method)), wanted)
            for method in METHODS
        }
        cells = [f"{own.psnr:.1f} dB, {own.light_share:.0%}" for own in row.values()]
        print(f"| {image.name} | {' | '.join(cells)} |", flush=True)
    return table


def measure_bits(generator: Generator, image: Path) -> None:
    print(f"\n| Bits, {image.name} | Optimised for them | Rounded from 16 |\n|---|---|---|")
    wanted = wanted_amplitude(image)
    fine = generator.render(picture_scene(image, "gradient", bits=16)).levels
    for bits in (8, 4, 2, 1):
        own = generator.render(picture_scene(image, "gradient", bits=bits))
        rounded = Hologram(np.floor(fine / 2 ** (16 - bits) + 0.5), {})
        cells = [f"{judge(hologram, wanted, bits).psnr:.1f} dB" for hologram in (own, rounded)]
        print(f"| {bits} | {' | '.join(cells)} |", flush=True)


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

    iterations = 300 if device == "gpu" else 20
    frame = picture_scene(SCENES / "balls.png", "gradient", size=[1920, 1080])
    frame["layers"][0]["fit"] = "stretch"
    frame["optimize"]["iterations"] = iterations
    each = seconds(frame) / iterations * 1e3
    print(f"| A gradient iteration, 1920 × 1080, `full` padding | {device} | {each:.2f} ms |")
    for size in (128, 256):
        whole = seconds(sound.scene | {"size": size})
        print(f"| Binary search, {size}², 8 foci, 64 restarts | {device} | {whole:.3f} s |")


def draw_pictures(folder: Path, pictures: dict[str, Picture]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 3), layout="constrained")
    for axes, (method, picture) in zip(figure.subplots(1, 3), pictures.items(), strict=True):
        rows, columns = picture.amplitude.shape
        middle = picture.amplitude[rows // 6 : -rows // 6, columns // 6 : -columns // 6]
        axes.imshow(middle ** (2 / 2.2), cmap="gray", vmin=0, vmax=1, interpolation="nearest")
        axes.set_title(f"{method}: {picture.psnr:.1f} dB")
        axes.set_axis_off()
    figure.savefig(folder / "optimized.png", dpi=100)
    Image.open(folder / "optimized.png").convert("L").save(folder / "optimized.png", optimize=True)


def draw_convergence(folder: Path, pictures: dict[str, Picture], searched: Hologram) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.4), layout="constrained")
    fits, search = figure.subplots(1, 2)
    for method, picture in pictures.items():
        if picture.result:
            losses = np.array(picture.result["history"])
            fits.plot(picture.result["psnr"] - 10 * np.log10(losses / losses[-1]), label=method)
    fits.set(xlabel="iteration", ylabel="PSNR, dB")
    fits.legend()
    search.plot(searched.result["history"], marker=".")
    search.set(xlabel="iteration of the binary search", ylabel="objective of the best restart")
    for axes in (fits, search):
        axes.grid(alpha=0.3)
    figure.savefig(folder / "convergence.png", dpi=100)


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
    parser.add_argument("photographs", type=Path, help="a folder of PNG and JPEG files")
    parser.add_argument("--programs", type=Path, default=SCENES.parent / "build" / "bin")
    parser.add_argument("--example", default="coffee.png", help="the photograph to draw")
    parser.add_argument("--pictures", type=Path, help="a folder to draw in; needs Matplotlib")
    parser.add_argument("--only", choices=["quality", "speed"])
    parser.add_argument("--threads")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    images = sorted(p for p in options.photographs.iterdir() if p.suffix in (".png", ".jpg"))
    sound = Sound()
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--threads", options.threads] if options.threads else []
        generator = Generator(options.programs, Path(folder), flags)
        if options.only != "speed":
            pictures = measure_photographs(generator, images)[options.example]
            measure_bits(generator, options.photographs / options.example)
            plain, searched = measure_search(generator, sound)
            measure_layouts(generator)
            if options.pictures:
                draw_pictures(options.pictures, pictures)
                draw_convergence(options.pictures, pictures, searched)
                draw_foci(options.pictures, sound, plain, searched.levels)
        if options.only != "quality":
            print("\n| Work | Device | Time |\n|---|---|---|")
            for device in ["cpu"] + ["gpu"] * generator.has_gpu():
                measure_speed(generator, sound, device, options.runs)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures models for docs/models.md, against ray casting that shares no code with the library.

Needs NumPy, SciPy and Pillow. `views` and `eyes` add an OBJ --model; `plate` takes any mesh.
"""

import argparse
import json
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy import fft, ndimage

ROOT = Path(__file__).parents[2]
SIDE, PITCH, WAVELENGTH, PLANES = 1024, 0.5e-6, 532e-9, 32
WIDTH, WALL_DISTANCE, SUBFRAMES = 260e-6, 160e-6, 4
APERTURE = 0.08  # the sine of the camera's half-angle
RIM, PATCH = 24, 40  # pixels that its blur spoils, and over which speckle is averaged
EYE_RANGE, PUPIL = 3e-3, 0.5e-3  # about that aperture, and near enough for plain perspective
VIEWS = [(0, 0), (12, 0), (25, 0), (0, -25), (-17.5, 17.5)]
LAMP, AMBIENT = np.array([-1, 1, 2]) / 6**0.5, 0.25


@dataclass
class Bench:
    programs: Path
    folder: Path
    flags: list[str]

    def command(self, program: str, *arguments: str | Path) -> list[str | Path]:
        return [self.programs / program, *arguments, *self.flags]

    def generate(self, scene: dict[str, Any], name: str) -> dict[str, Any]:
        """Returns the report, with the process's wall and CPU time."""
        path, report = self.folder / "scene.json", self.folder / "report.json"
        path.write_text(json.dumps(scene))
        (self.folder / name).unlink(missing_ok=True)
        command = self.command("cgh-gen", path, "-o", self.folder / name, "--report", report)
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        result = subprocess.run(command, capture_output=True, text=True)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        if result.returncode:
            raise SystemExit(result.stderr)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return {"wall": wall, "cpu": cpu, **json.loads(report.read_text())}

    def spectra(self, objects: dict[str, Any], subframes: int) -> np.ndarray:
        scene = {"size": SIDE, "pitch": PITCH, "wavelength": WAVELENGTH, "encoding": "complex"}
        self.generate(scene | objects | {"subframes": subframes}, "field.npy")
        return np.asarray(fft.fft2(np.load(self.folder / "field.npy").reshape(-1, SIDE, SIDE)))

    def eye_views(self, eyes: list[np.ndarray]) -> np.ndarray:
        """Of the last field, in focus on the hologram, with a sample for each of its pixels."""
        flags = [f"--eye={x},{y},{z}" for x, y, z in eyes] + [f"--pupil={PUPIL}", "--quiet"]
        field, path = self.folder / "field.npy", self.folder / "eye.npy"
        subprocess.run(
            self.command("cgh-reconstruct", field, "-z0", "-o", path, *flags), check=True
        )
        views = np.load(path)
        step = SIDE // views.shape[-1]
        return np.asarray(views.repeat(step, -1).repeat(step, -2))


# ---- Shapes, as triangles of shape (count, 3 corners, 3 axes) ----


def cube(divisions: int = 1) -> np.ndarray:
    steps = np.linspace(-1, 1, divisions + 1)
    face = np.stack([*np.meshgrid(steps, steps), np.ones((divisions + 1,) * 2)], -1)
    a, b, c, d = face[:-1, :-1], face[:-1, 1:], face[1:, 1:], face[1:, :-1]
    front = np.stack([a, b, c, a, c, d], -2).reshape(-1, 3, 3)
    pair = np.concatenate([front, front * [-1, 1, -1]])
    return np.concatenate([np.roll(pair, turn, -1) for turn in range(3)])


def on_ball(points: np.ndarray) -> np.ndarray:
    return np.asarray(points / np.linalg.norm(points, axis=-1, keepdims=True))


def cloud(count: int) -> np.ndarray:
    return on_ball(np.random.default_rng(0).normal(size=(count, 3)))


def read_obj(path: Path) -> np.ndarray:
    rows = [line.split() for line in path.read_text().splitlines() if line.strip()]
    vertices = np.array([row[1:4] for row in rows if row[0] == "v"], float)
    faces = [[int(word.split("/")[0]) - 1 for word in row[1:]] for row in rows if row[0] == "f"]
    return vertices[[[f[0], f[i - 1], f[i]] for f in faces for i in range(2, len(f))]]


def write_obj(path: Path, triangles: np.ndarray) -> None:
    with path.open("w") as file:
        np.savetxt(file, triangles.reshape(-1, 3), "v %.7f %.7f %.7f")
        np.savetxt(file, 1 + np.arange(3 * len(triangles)).reshape(-1, 3), "f %d %d %d")


# ---- The two ways to see them ----


def eye_at(view: tuple[float, float], away: float) -> np.ndarray:
    sines = np.sin(np.radians(view))
    return np.append(sines, np.sqrt(1 - sines @ sines)) * away


def cast_rays(triangles: np.ndarray, eye: np.ndarray) -> np.ndarray:
    """The brightness where the ray from the eye through each pixel first meets the model, or 0."""
    low, high = triangles.min((0, 1)), triangles.max((0, 1))
    placed = (triangles - (low + high) / 2) * WIDTH / PITCH / (high - low)[0]
    across, depth = placed[..., :2] * [1, -1], placed[..., 2:]
    slopes = (eye[:2] / PITCH - across) / (eye[2] / PITCH - depth)
    # Where the ray through each corner crosses the hologram, which cuts the model's middle.
    crossings = across - depth * slopes + SIDE / 2 - 0.5
    normals = np.cross(placed[:, 1] - placed[:, 0], placed[:, 2] - placed[:, 0])
    shades = AMBIENT + (1 - AMBIENT) * np.maximum(on_ball(normals + 1e-30) @ LAMP, 0)
    nearest, picture = np.full((SIDE, SIDE), -np.inf), np.zeros((SIDE, SIDE))
    for corners, heights, shade in zip(crossings, placed[..., 2], shades, strict=True):
        system = np.vstack([corners.T, np.ones(3)])
        if abs(np.linalg.det(system)) < 1e-9:
            continue
        left, top = np.clip(corners.min(0), 0, SIDE).astype(int)
        right, bottom = np.clip(corners.max(0) + 1, 0, SIDE).astype(int)
        y, x = np.mgrid[top:bottom, left:right].reshape(2, -1)
        shares = np.linalg.solve(system, np.array([x, y, np.ones_like(x)]))
        height = heights @ shares
        hits = (shares.min(0) > -1e-9) & (height > nearest[y, x])
        nearest[y[hits], x[hits]], picture[y[hits], x[hits]] = height[hits], shade
    return picture


def photograph(spectra: np.ndarray, view: tuple[float, float]) -> np.ndarray:
    """In focus on the hologram, and scaled so that a white diffuser is 1.

    The pupil fades to its rim. A hard one's rings would put 2% of a wall into a perfect shadow.
    """
    sines, centre = fft.fftfreq(SIDE, PITCH) * WAVELENGTH, np.sin(np.radians(view))
    radius = np.hypot(sines[None] - centre[0], sines[:, None] - centre[1]) / APERTURE
    pupil = np.maximum(1 - radius**2, 0).astype("float32")
    return np.asarray(np.mean(abs(fft.ifft2(spectra * pupil)) ** 2, 0) / np.mean(pupil**2))


def white_by_eye(eye: np.ndarray) -> np.ndarray:
    """How bright a white diffuser is to that eye: the slant, times the pixels' envelope."""
    places = (np.arange(SIDE) - SIDE // 2) * PITCH
    x, y = eye[0] - places[None], eye[1] - places[:, None]
    away = np.sqrt(x**2 + y**2 + eye[2] ** 2)
    envelope = np.sinc(x / away * PITCH / WAVELENGTH) * np.sinc(y / away * PITCH / WAVELENGTH)
    return np.asarray(eye[2] / away * envelope**2)


def shading_error(seen: np.ndarray, truth: np.ndarray, where: np.ndarray) -> float:
    return float(np.sqrt(np.mean(ndimage.uniform_filter(seen - truth, 2 * PATCH)[where] ** 2)))


def save_pair(folder: Path | None, name: str, truth: np.ndarray, seen: np.ndarray) -> None:
    if folder:
        pair = np.clip(np.hstack([truth, seen]), 0, 1) ** (1 / 2.2) * 255
        Image.fromarray(pair.astype("uint8")).save(folder / f"{name}.png")


def each_shape(
    bench: Bench, model: Path | None
) -> Iterator[tuple[str, np.ndarray, dict[str, Any]]]:
    """Writes its file, and gives its name, its triangles and its keys in a scene."""
    shapes = {"ball": on_ball(cube(24)), "cube": cube(), "cloud": on_ball(cube(24))}
    if model and model.suffix == ".obj":  # side on
        shapes[model.stem] = read_obj(model)[..., ::-1] * [1, 1, -1]
    np.save(bench.folder / "cloud.npy", cloud(200_000))
    for name, triangles in shapes.items():
        write_obj(bench.folder / "mesh.obj", triangles)
        file = "cloud.npy" if name == "cloud" else "mesh.obj"
        yield name, triangles, {"file": file, "width": WIDTH, "distance": 0, "layers": PLANES}


def measure_eyes(bench: Bench, model: Path | None, pictures: Path | None) -> None:
    eyes = [eye_at(view, EYE_RANGE) for view in VIEWS]
    print("| Model | View | Brightness | Error of shading | Shift in pixels |")
    print("|---|---|---|---|---|")
    for name, triangles, keys in each_shape(bench, model):
        bench.spectra({"model": keys}, SUBFRAMES)
        for view, eye, raw in zip(VIEWS, eyes, bench.eye_views(eyes), strict=True):
            truth, seen = cast_rays(triangles, eye), raw / white_by_eye(eye)
            inside = ndimage.distance_transform_edt(truth > 0) > RIM
            shift = np.subtract(ndimage.center_of_mass(seen), ndimage.center_of_mass(truth))
            print(
                f"| {name} | {view[0]}°, {view[1]}° | "
                f"{seen[inside].sum() / truth[inside].sum():.3f} | "
                f"{shading_error(seen, truth, inside):.3f} | {np.hypot(*shift):.1f} |",
                flush=True,
            )
            save_pair(pictures, f"{name}{view}-eye", truth, seen)


def measure_views(bench: Bench, model: Path | None, pictures: Path | None) -> None:
    Image.new("L", (8, 8), 255).save(bench.folder / "wall.png")
    wall = {"layers": [{"image": "wall.png", "distance": WALL_DISTANCE}]}
    bare_wall = bench.spectra(wall, 1)
    print("| Model | View | White | Holes | Through black | Error of shading | Area |")
    print("|---|---|---|---|---|---|---|")
    for name, triangles, keys in each_shape(bench, model):
        white = bench.spectra({"model": keys | {"light": {"ambient": 1}}}, SUBFRAMES)
        black = bench.spectra({"model": keys | {"gain": 0}} | wall, 1)
        lit = bench.spectra({"model": keys}, SUBFRAMES)
        for view in VIEWS:
            truth = cast_rays(triangles, eye_at(view, 1e3))
            inside = ndimage.distance_transform_edt(truth > 0) > RIM
            seen, shaded = photograph(white, view), photograph(lit, view)
            holes = np.mean(ndimage.uniform_filter(seen, PATCH)[inside] < 0.5)
            leak = photograph(black, view)[inside].sum() / photograph(bare_wall, view)[inside].sum()
            print(
                f"| {name} | {view[0]}°, {view[1]}° | {seen[inside].mean():.3f} | {holes:.2%} | "
                f"{leak:.2%} | {shading_error(shaded, truth, inside):.3f} | "
                f"{seen.sum() / (truth > 0).sum():.3f} |",
                flush=True,
            )
            save_pair(pictures, f"{name}{view}", truth, shaded)


# ---- Times ----


def time_points(bench: Bench, runs: int) -> None:
    """Each layer fills the square that the cloud does, so both jobs have the same grid."""
    noise = np.random.default_rng(0).integers(256, size=(1024, 1024), dtype="uint8")
    Image.fromarray(noise).save(bench.folder / "noise.png")
    plate = {"size": 4096, "pitch": "1um", "wavelength": "532nm", "occlusion": "silhouette"}
    layer = {"image": "noise.png", "width": 3e-3}
    jobs: dict[str, Any] = {
        "32 layers": {"layers": [layer | {"distance": z} for z in np.linspace(1e-3, 4e-3, PLANES)]}
    }
    for count in (10_000, 1_000_000):
        np.save(bench.folder / f"{count}.npy", cloud(count))
        keys = {"file": f"{count}.npy", "width": 3e-3, "distance": 2.5e-3, "layers": PLANES}
        jobs[f"{count:,} points"] = {"model": keys}
    for name, objects in jobs.items():
        reports = [bench.generate(plate | objects, "plate.tif") for _ in range(runs)]
        wall, cpu = (statistics.median(run[key] for run in reports) for key in ("wall", "cpu"))
        print(f"{name}: {wall:.2f} s, and {cpu:.2f} s of CPU time", flush=True)


def time_plate(bench: Bench, model: Path, side: int, runs: int) -> None:
    """The model is side on, half as wide as the plate, and two thirds of that width behind it."""
    scene = {
        "size": side,
        "pitch": "1um",
        "wavelength": "532nm",
        "encoding": "binary",
        "off_axis": {"angle": [0, 7.6]},
        "model": {
            "file": str(model.resolve()),
            "rotate": [0, 90, 0],
            "width": side / 2e6,
            "distance": side / 1.5e6,
            "layers": 64,
        },
    }
    for _ in range(runs):
        report = bench.generate(scene, "plate.tif")
        print(
            f"{side}² in 64 planes: {report['wall']:.2f} s, and {report['cpu']:.2f} s of CPU time"
        )
    print(json.dumps(report, indent=1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="+", choices=["views", "eyes", "points", "plate"])
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--model", type=Path, help="default for `plate`: the lighthouse")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--side", type=int, default=60000, help="of the plate, in pixels")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keeps the files, and pictures of the views")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments.programs, folder, ["--device", arguments.device])
        if "views" in arguments.rows:
            measure_views(bench, arguments.model, arguments.folder)
        if "eyes" in arguments.rows:
            measure_eyes(bench, arguments.model, arguments.folder)
        if "points" in arguments.rows:
            time_points(bench, arguments.runs)
        if "plate" in arguments.rows:
            model = arguments.model or ROOT / "scenes/lighthouse.obj"
            time_plate(bench, model, arguments.side, arguments.runs)


if __name__ == "__main__":
    main()

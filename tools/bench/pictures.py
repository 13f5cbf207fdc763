#!/usr/bin/env python3
"""Measures the pictures for docs/optimization.md, and draws them. Needs Pillow.

The figures are the programs' own, which the tests hold to an independent model of a camera.
"""

import argparse
import json
import math
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

Json = dict[str, Any]

SCENES = Path(__file__).resolve().parents[2] / "scenes"
SIZE, PITCH, WAVELENGTH = (1024, 768), 8e-6, 520e-9
WIDEST, TALLEST = 7.2e-3, 6e-3
BENCH: Json = {"size": SIZE, "pitch": PITCH, "wavelength": WAVELENGTH, "iris": 0.5}
GRADIENT: Json = {"optimize": {"method": "gradient"}}
DOUBLE_PHASE: Json = {"encoding": "double-phase"}
METHODS: dict[str, Json] = {
    "Double phase": DOUBLE_PHASE,
    "Gerchberg-Saxton": {"optimize": {"method": "gerchberg-saxton"}},
    "Gradient": GRADIENT,
    "Gradient, `iris` 1": GRADIENT | {"iris": 1},
    "Gradient, no iris": GRADIENT | {"iris": None},
}


@dataclass
class Programs:
    programs: Path
    folder: Path
    flags: list[str]

    def run(self, program: str, *words: object) -> str:
        command = [str(word) for word in (self.programs / program, *words, *self.flags)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def render(self, keys: Json) -> Json:
        """Returns the optimiser's result for the first wavelength, if there is one."""
        scene, report = self.folder / "scene.json", self.folder / "report.json"
        scene.write_text(json.dumps(BENCH | keys))
        self.run("cgh-gen", scene, "-o", self.folder / "h.tif", "--report", report)
        optimization = json.loads(report.read_text()).get("optimization")
        return dict(optimization["results"][0]) if optimization else {}

    def refocus(self, *words: object) -> str:
        return self.run("cgh-reconstruct", self.folder / "h.tif", *words)

    def psnr(self, image: Path, *words: object) -> float:
        return float(re.findall(r"PSNR (\S+)", self.refocus("--compare", image, *words))[0])

    def tile(self, title: str, *words: object) -> Image.Image:
        self.refocus("-o", self.folder / "view.png", "--oversample", 2, *words)
        view = Image.open(self.folder / "view.png")
        tile = Image.new(view.mode, (view.width, view.height + 30), "white")
        tile.paste(view, (0, 30))
        ImageDraw.Draw(tile).text((4, 5), title, "black", ImageFont.load_default(17))
        return tile


def save_grid(path: Path, tiles: list[Image.Image], columns: int) -> None:
    width, height = tiles[0].width + 6, tiles[0].height
    grid = Image.new(tiles[0].mode, (columns * width, len(tiles) // columns * height), "white")
    for index, tile in enumerate(tiles):
        grid.paste(tile, (index % columns * width, index // columns * height))
    grid.save(path, optimize=True)


def flat(image: Path) -> Json:
    width, height = Image.open(image).size
    layer = {"image": str(image), "width": min(WIDEST, TALLEST * width / height)}
    return {"layers": [layer | {"distance": "50mm"}]}


def deep(image: Path, depth: Path, **keys: object) -> Json:
    files = {"image": str(image), "depth": str(depth), "depth_values": "depth"}
    return {"rgbd": files | {"near": "10mm", "far": "17mm", "layers": 8, "width": WIDEST} | keys}


def cell(result: Json) -> str:
    return f"{result['psnr']:.1f} dB, {result['light_share']:.0%}"


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def measure_photographs(programs: Programs, images: list[Path]) -> None:
    print_row("Photograph", *METHODS)
    for image in images:
        cells = []
        for keys in METHODS.values():
            result = programs.render(flat(image) | keys)
            cells.append(cell(result) if result else f"{programs.psnr(image):.1f} dB")
        print_row(image.name, *cells)


def measure_modulators(programs: Programs, image: Path) -> None:
    print_row(f"Modulator, with {image.name}", "Result", "Iris 10% smaller", "10% larger")
    angle = math.degrees(math.asin(WAVELENGTH / PITCH / 4))
    fast: Json = {"subframes": 8, "off_axis": {"angle": [angle, angle]}}
    modulators: dict[str, Json] = {f"{bits} bits": {"bits": bits} for bits in (8, 4, 2)}
    for encoding in ("binary-phase", "binary"):
        modulators[f"`{encoding}`, 8 subframes"] = fast | {"encoding": encoding}
    for name, keys in modulators.items():
        result = programs.render(flat(image) | GRADIENT | keys)
        others = [f"{programs.psnr(image, '--iris', iris):.1f} dB" for iris in (0.45, 0.55)]
        print_row(name, cell(result), *others)


def measure_depth(programs: Programs, pairs: list[list[Path]]) -> None:
    print_row("Picture with depth", "Subframes", "Whole stack", "Worst focus", "Best focus")
    for image, depth in pairs:
        for subframes in (1, 8):
            keys = deep(image.resolve(), depth.resolve(), invalid=0, missing="nearest")
            result = programs.render(keys | GRADIENT | {"subframes": subframes})
            each = [focus["psnr"] for focus in result["focuses"]]
            ends = [f"{end(each):.1f} dB" for end in (min, max)]
            print_row(image.name, subframes, cell(result), *ends)


def measure_speed(programs: Programs) -> None:
    layer = {"image": str(SCENES / "balls.png"), "fit": "stretch", "distance": "50mm"}
    for iris in (0.5, None):
        frame = {"size": [1920, 1080], "padding": "full", "iris": iris, "layers": [layer]}
        result = programs.render(frame | GRADIENT)
        each = result["seconds"] / result["iterations"] * 1e3
        print_row(f"A gradient iteration, 1920 × 1080, iris {iris}", f"{each:.2f} ms")


def draw_methods(programs: Programs, image: Path, path: Path) -> None:
    tiles = []
    for title, keys in {
        "Random phase, no optimiser": {"iris": None},
        "Double phase": DOUBLE_PHASE,
        "Gradient, no iris": METHODS["Gradient, no iris"],
        "Gradient, iris 0.5": GRADIENT,
    }.items():
        programs.render(flat(image) | keys)
        title += f": {programs.psnr(image):.1f} dB"
        tiles.append(programs.tile(title, "--region", "480,380,240,170"))
    save_grid(path, tiles, 2)


def draw_stacks(programs: Programs, path: Path) -> None:
    tiles = []
    balls = deep(SCENES / "balls.png", SCENES / "balls-depth.png")
    for title, keys in {
        "Double phase": DOUBLE_PHASE,
        "Gradient": GRADIENT,
        "8 subframes": GRADIENT | {"subframes": 8},
    }.items():
        programs.render(balls | keys)
        for focus in ("10mm", "17mm"):
            view = ["-z", focus, "--region", "150,260,240,170"]
            tiles.append(programs.tile(f"{title}, at {focus}", *view))
    save_grid(path, tiles, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path, help="a folder of PNG and JPEG files")
    parser.add_argument(
        "--rgbd", type=Path, nargs=2, action="append", default=[], help="a picture and its depth"
    )
    parser.add_argument("--programs", type=Path, default=SCENES.parent / "build" / "bin")
    parser.add_argument("--example", default="coffee.png", help="the photograph to draw")
    parser.add_argument("--pictures", type=Path, help="a folder to draw in")
    parser.add_argument(
        "--only", choices=["photographs", "modulators", "depth", "speed", "pictures"]
    )
    parser.add_argument("--device", default="auto")
    options = parser.parse_args()
    source = options.photographs.resolve()
    images = sorted(path for path in source.iterdir() if path.suffix in (".png", ".jpg"))
    with tempfile.TemporaryDirectory() as folder:
        programs = Programs(options.programs, Path(folder), ["--device", options.device])
        if options.only in (None, "photographs"):
            measure_photographs(programs, images)
        if options.only in (None, "modulators"):
            measure_modulators(programs, source / options.example)
        if options.only in (None, "depth"):
            measure_depth(programs, options.rgbd)
        if options.only in (None, "speed"):
            measure_speed(programs)
        if options.only in (None, "pictures") and options.pictures:
            draw_methods(programs, source / options.example, options.pictures / "optimized.png")
            draw_stacks(programs, options.pictures / "focal-stacks.png")


if __name__ == "__main__":
    main()

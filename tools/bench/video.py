"""The rows for 1920 x 1080 frames: batches of them, and one at a time in a warm process."""

import json
import shutil
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy
from harness import Bench, Result, Row
from PIL import Image

SIZE = (1920, 1080)
EXAMPLES = Path(__file__).parents[2] / "scenes"
PICTURES = 12


def draw_pictures(folder: Path, mode: str, count: int = PICTURES) -> None:
    """Noise of two levels makes them compress as photographs do, to about half."""
    base = numpy.asarray(Image.open(EXAMPLES / "balls.png").convert(mode).resize(SIZE))

    def draw(index: int) -> None:
        noise = numpy.random.default_rng(index).normal(0, 2, base.shape)
        pixels = numpy.roll(base, 40 * index, 1) * 0.9 + 12 + noise
        Image.fromarray(pixels.clip(0, 255).astype("uint8")).save(folder / f"{mode}{index}.png")

    with ThreadPoolExecutor() as pool:
        list(pool.map(draw, range(count)))


def write_video(bench: Bench, mode: str, keys: dict[str, object], frames: int) -> Path:
    """Each frame has three pictures of its own: links to a dozen, which are all read afresh."""
    folder = bench.folder / "video"
    folder.mkdir(exist_ok=True)
    if not (folder / f"{mode}0.png").exists():
        draw_pictures(folder, mode)
    for frame in range(1, frames + 1):
        for layer in range(3):
            link = folder / f"{layer}-{frame:04d}.png"
            link.unlink(missing_ok=True)
            link.hardlink_to(folder / f"{mode}{(frame + 4 * layer) % PICTURES}.png")
    path = folder / "video.json"
    path.write_text(json.dumps(keys))
    return path


def run_batch(bench: Bench, scene: Path, frames: int) -> Result:
    report, output = bench.folder / "report.json", bench.folder / "frames"
    command: list[object] = [bench.programs / "cgh-gen", scene, "-o", output, "--report", report]
    times = []
    for _ in range(bench.runs):
        start = time.perf_counter()
        bench.execute([*command, "--frames", f"1:{frames}", "--quiet"], two_cores=False)
        times.append(time.perf_counter() - start)
        shutil.rmtree(output)
    detail = json.loads(report.read_text())
    del detail["jobs"]
    seconds = statistics.median(times)
    note = f"{frames / seconds:.0f} a second, {detail['peak_host_bytes'] / 2**20:.0f} MiB"
    return Result(seconds, detail=detail, note=note)


def layered_video(bench: Bench, mode: str, frames: int) -> Result:
    layers = [{"image": f"{i}-%04d.png", "distance": f"{100 + 25 * i}mm"} for i in range(3)]
    keys: dict[str, object] = {"size": SIZE, "pitch": "8um", "wavelength": "532nm"}
    keys["layers"] = layers
    return run_batch(bench, write_video(bench, mode, keys, frames), frames)


def rgbd_keys(folder: Path, image: str, depth: str) -> dict[str, object]:
    """Every one of the 32 planes has pixels in every row, which is the most work."""
    Image.linear_gradient("L").rotate(90).resize(SIZE).save(folder / "depth.png")
    keys: dict[str, dict[str, object]] = json.loads((EXAMPLES / "colour-rgbd.json").read_text())
    keys["rgbd"] |= {"image": image, "depth": depth}
    return dict(keys)


def rgbd_video(bench: Bench, frames: int) -> Result:
    keys = rgbd_keys(bench.folder, "0-%04d.png", "../depth.png")
    return run_batch(bench, write_video(bench, "RGB", keys, frames), frames)


def warm_frame(bench: Bench, in_memory: bool) -> Result:
    names = [bench.folder / name for name in ("video/RGB0.png", "depth.png")]
    raw = [name.with_suffix(".raw") for name in names]
    keys = rgbd_keys(bench.folder, *map(str, raw if in_memory else names))
    report = bench.folder / "report.json"
    command = [bench.programs / "warm-frame", write_video(bench, "RGB", keys, 0), report]
    bound: list[object] = []
    for name, path, channels in zip(names, raw, (3, 1), strict=True):
        path.write_bytes(Image.open(name).tobytes())
        bound += [path, *SIZE, channels]
    ending = ["-", *bound] if in_memory else [bench.output]
    seconds = float(bench.execute([*command, *ending], two_cores=False))
    bench.output.unlink(missing_ok=True)
    return Result(seconds, detail=json.loads(report.read_text()))


def video_rows(bench: Bench) -> Iterator[Row]:
    for name, mode, frames in (("grey", "L", 600), ("grey", "L", 6000), ("RGB", "RGB", 600)):
        measure = partial(layered_video, bench, mode, frames)
        yield Row(f"gpu: video, {frames} frames of 3 {name} layers", measure)
    yield Row("gpu: video, 200 colour RGB-D frames", partial(rgbd_video, bench, 200))
    for name, in_memory in (("memory to memory", True), ("PNG to TIFF", False)):
        yield Row(f"gpu: video, a warm RGB-D frame, {name}", partial(warm_frame, bench, in_memory))

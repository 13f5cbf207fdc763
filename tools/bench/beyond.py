"""The rows beyond memory and on several ranks. Each also checks its result."""

import json
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy
import scipy.fft
import tifffile
from harness import CARRIER_DEGREES, IMAGE_SIDE, MPIRUN, Bench, Result, Row
from PIL import Image

MIB = 2**20
TIGHT = "--device cpu --memory 128M"


def difference(path: Path, other: Path) -> str:
    found, expected = tifffile.imread(path), tifffile.imread(other)
    if found.dtype == numpy.uint8:
        return f"{numpy.mean(found != expected):.0e} of the levels differ"
    return f"error {numpy.linalg.norm(found - expected) / numpy.linalg.norm(expected):.0e}"


def beside_one_process(
    bench: Bench, command: list[object], flags: str, launcher: str = "", output: str = "h.tif"
) -> Result:
    """Times it with the flags and without, and compares the two outputs."""
    report, own, plain = (bench.disk / name for name in ("r.json", output, "plain.tif"))
    peer = bench.time_process([*command, "-o", plain, "--report", report], False, keeps=plain)
    alone = json.loads(report.read_text())["peak_host_bytes"]
    changed = [*launcher.split(), *command, "-o", own, "--report", report, *flags.split()]
    seconds = bench.time_process(changed, False, keeps=own)
    detail = json.loads(report.read_text())
    ranks = detail.get("ranks", {"peak_host_bytes": [detail["peak_host_bytes"]]})
    note = f"{max(ranks['peak_host_bytes']) / MIB:.0f} MiB; {difference(own, plain)}"
    if launcher:
        note += f"; {ranks['bytes_sent']} bytes in {ranks['exchanges']} exchanges"
    note += f"; plain {peer:.2f} s, {alone / MIB:.0f} MiB"
    return Result(seconds, {"plain": peer}, detail, note)


def generation(bench: Bench, size: int, flags: str) -> list[object]:
    return [bench.programs / "cgh-gen", bench.write_scene(size, 3), *flags.split()]


def in_little_memory(bench: Bench, flags: str) -> Result:
    return beside_one_process(bench, generation(bench, 8192, f"--device cpu {flags}"), TIGHT)


def refocused_in_little_memory(bench: Bench) -> Result:
    hologram = bench.disk / "h.tif"
    bench.execute([*generation(bench, 8192, TIGHT), "-o", hologram], False)
    command: list[object] = [bench.programs / "cgh-reconstruct", hologram, "-z20mm", "--device=cpu"]
    return beside_one_process(bench, command, TIGHT, output="view.tif")


def killed_and_resumed(bench: Bench, flags: str) -> Result:
    whole, own = bench.disk / "plain.tif", bench.disk / "h.tif"
    command = [*generation(bench, 8192, f"{TIGHT} --quiet {flags}"), "-o"]
    total = bench.time_process([*command, whole], False, keeps=whole)
    own.unlink(missing_ok=True)
    with subprocess.Popen([str(word) for word in [*command, own]]) as process:
        time.sleep(0.7 * total)
        process.kill()
    start = time.perf_counter()
    bench.execute([*command, own, "--resume"], False)
    seconds = time.perf_counter() - start
    note = f"{seconds / total:.0%} of the whole {total:.2f} s; {difference(own, whole)}"
    return Result(seconds, {"whole": total}, note=note)


def on_ranks(bench: Bench, size: int, ranks: int, flags: str) -> Result:
    return beside_one_process(bench, generation(bench, size, flags), "", f"{MPIRUN} {ranks}")


def spread_transform(bench: Bench, size: int, ranks: int) -> Result:
    flags = f"--size {size} --runs 7 --device cpu --json"
    command = [*f"{MPIRUN} {ranks}".split(), bench.programs / "hifft-bench", *flags.split()]
    ours, theirs = json.loads(bench.execute(command, False))
    return Result(ours["seconds"], {"fftw-mpi": theirs["seconds"]}, {"algorithms": [ours, theirs]})


def refocused_corner(path: Path, side: int) -> numpy.ndarray:
    """The intensity at 20 mm from the last rows and columns of a binary hologram alone."""
    with tifffile.TiffFile(path) as file:
        (height, width), offset = file.pages.first.shape, file.pages.first.dataoffsets[0]
    packed = numpy.memmap(path, "uint8", "r", offset, (height, width // 8))
    bits = numpy.unpackbits(packed[-side:, -side // 8 :], axis=1).astype("float32")
    padded = 10240  # light moves up to 5,500 pixels sideways
    spectrum = scipy.fft.fft2(bits - bits.mean(), (padded, padded), workers=-1)
    across, inverse_wavelength = numpy.fft.fftfreq(padded), 1 / 0.532  # in pixels
    carrier = numpy.sin(numpy.radians(CARRIER_DEGREES)) * inverse_wavelength
    for row, down in enumerate(across):
        axial = numpy.sqrt(inverse_wavelength**2 - across**2 - (down - carrier) ** 2)
        spectrum[row] *= numpy.exp(-2j * numpy.pi * 20000 * axial) if down > 0 else 0
    field = scipy.fft.ifft2(spectrum, workers=-1, overwrite_x=True)[:side, :side]
    return numpy.asarray(abs(field) ** 2)


def with_marked_corner(bench: Bench, size: int, flags: str) -> Result:
    """The nearest layer has 8 x 8 random squares near its last corner, with black around them."""
    path, report, output = bench.write_scene(size, 3), bench.disk / "r.json", bench.disk / "h.tif"
    scene = json.loads(path.read_text()) | {"encoding": "binary"}
    mark = numpy.random.default_rng(1).integers(0, 2, (8, 8))
    for index, layer in enumerate(scene["layers"]):
        pixels = numpy.array(Image.open(bench.folder / layer["image"]))
        pixels[-32:, -32:] = 0
        pixels[-12:-4, -12:-4] = 255 * mark * (index == 0)
        layer |= {"image": f"marked-{index}.png", "resample": "nearest"}
        Image.fromarray(pixels).save(bench.folder / layer["image"])
    path.write_text(json.dumps(scene))
    output.unlink(missing_ok=True)
    command = [bench.programs / "cgh-gen", path, "-o", output, "--report", report, *flags.split()]
    start = time.perf_counter()
    bench.execute(command, False)
    seconds = time.perf_counter() - start
    square, detail = size // IMAGE_SIDE, json.loads(report.read_text())
    window = slice(-12 * square, -4 * square)
    found = (
        refocused_corner(output, 4096)[window, window].reshape(8, square, 8, square).mean((1, 3))
    )
    output.unlink()
    right = numpy.sum((found > (found[mark == 1].mean() + found[mark == 0].mean()) / 2) == mark)
    note = (
        f"{detail['peak_host_bytes'] / 2**30:.1f} GiB, {detail['plan']['bands']} bands; {right} of "
        f"64 squares right, correlation {numpy.corrcoef(found.flat, mark.flat)[0, 1]:.3f}"
    )
    return Result(seconds, detail=detail, note=note)


def beyond_rows(bench: Bench, has_gpu: bool) -> Iterator[Row]:
    for name, flags in (("", ""), (", occluding", "--set occlusion=silhouette")):
        yield Row(f"128M: 8192{name}", partial(in_little_memory, bench, flags))
        yield Row(f"128M: 8192{name}, resumed", partial(killed_and_resumed, bench, flags))
    yield Row("128M: 8192, refocused", partial(refocused_in_little_memory, bench))
    for ranks in (2, 3, 4):
        yield Row(f"{ranks} ranks: 8192", partial(on_ranks, bench, 8192, ranks, "--device cpu"))
    flags = "--device cpu --set occlusion=silhouette"
    yield Row("4 ranks: 8192, occluding", partial(on_ranks, bench, 8192, 4, flags))
    for ranks in sorted({2, min(4, len(bench.cores)), len(bench.cores)} - {1}):
        yield Row(
            f"{ranks} ranks: transform of 8192", partial(spread_transform, bench, 8192, ranks)
        )
    if has_gpu:
        yield Row("4 ranks: 20000, one GPU", partial(on_ranks, bench, 20000, 4, "--device gpu"))
    size, memory = (262144, "64G") if has_gpu else (32768, "1G")
    measure = partial(with_marked_corner, bench, size, f"--memory {memory}")
    yield Row(f"{memory}: {size}, binary", measure)

"""The rows for mask files. Each gives the time beyond that of a TIFF of the same binary plate."""

import resource
from collections.abc import Iterator
from functools import partial

from harness import Bench, Result, Row


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(bench: Bench, size: int, extension: str, flags: str, two_cores: bool) -> Result:
    command = [bench.programs / "cgh-gen", bench.write_scene(size, 3), *flags.split()]
    command += ["--set", "encoding=binary", "-o"]
    mask = bench.folder / f"mask.{extension}"
    bench.execute([*command, bench.output], two_cores)  # so that neither pays for FFT plans
    bench.output.unlink()
    seconds, work = [], []
    for output in (bench.output, mask):
        before = processor_seconds()
        seconds.append(bench.time_process([*command, output], two_cores, keeps=output))
        work.append((processor_seconds() - before) / bench.runs)
    nanoseconds, size_a_pixel = (work[1] - work[0]) * 1e9 / size**2, mask.stat().st_size / size**2
    mask.unlink()
    return Result(
        seconds[1] - seconds[0],
        detail={"tiff_seconds": seconds[0], "cpu_ns": nanoseconds, "bytes": size_a_pixel},
        note=f"beyond a TIFF's {seconds[0]:.2f} s; a pixel takes {size_a_pixel:.3f} bytes and "
        f"{nanoseconds:.1f} ns of CPU time",
    )


def mask_rows(bench: Bench, has_gpu: bool) -> Iterator[Row]:
    if has_gpu:
        yield Row("gpu: mask of 60000, .oas", partial(measure, bench, 60000, "oas", "", False))
    for size, extension in ((8000, "oas"), (4000, "gds")):
        on_one_core = partial(measure, bench, size, extension, "--device cpu --threads 1", True)
        yield Row(f"one core: mask of {size}, .{extension}", on_one_core)

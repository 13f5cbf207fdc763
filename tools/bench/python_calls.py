#!/usr/bin/env python3
"""Measures what a call from Python costs over the same call from C, for docs/python.md.

Needs cghgen and a C compiler. The two take turns in one process with one workspace, so that they
meet the same machine. C is timed from within C.
"""

import argparse
import ctypes
import json
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cghgen
import numpy as np
from cghgen import _arrays, _library, _process

ROOT = Path(__file__).parents[2]
LIGHT: dict[str, Any] = {"pitch": 8e-6, "wavelength": 532e-9}
# Each does what a C program would for the same results, and returns its seconds.
TWINS = r"""
#include <cgh.h>
#include <hifft.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static cgh_error error;
static cgh_options options;
static cgh_array result = {.struct_size = sizeof result};
static cgh_scene *held;
static cgh_optimizer *optimizer;
static hifft_engine *engine;

static void hear(void *context, cgh_message_kind kind, const char *text) {}
static int go_on(void *context, double fraction) { return 0; }
static void check(int status) { if (status) puts(error.message), exit(1); }
static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}
static double since(double start) { cgh_array_free(&result); return now() - start; }
static cgh_scene *parse(const char *json, const cgh_array *array) {
    cgh_scene *scene;
    check(cgh_scene_parse(json, &scene, &error) ||
          cgh_scene_bind_array(scene, "array", array, &error));
    options.sends_report = 1;
    return scene;
}

double begin(cgh_workspace *workspace, const char *cache, int threads) {
    options = (cgh_options){.struct_size = sizeof options, .device = CGH_CPU, .threads = threads,
                            .workspace = workspace, .cache_folder = cache, .message = hear,
                            .progress = go_on, .progress_interval = 0.05};
    const hifft_options own = {.struct_size = sizeof own, .device = HIFFT_CPU, .threads = threads};
    check(hifft_engine_create(&own, &engine, NULL));
    return 0;
}
double render(const char *json, const cgh_array *image) {
    const double start = now();
    cgh_scene *scene = parse(json, image);
    check(cgh_render_array(scene, &result, &options, &error));
    cgh_scene_destroy(scene);
    return since(start);
}
double update(const char *json, const cgh_array *spots) {
    const double start = now();
    cgh_scene *scene = parse(json, spots);
    check(optimizer ? cgh_optimizer_update(optimizer, scene, &error)
                    : cgh_optimizer_create(scene, &optimizer, &error));
    check(cgh_optimizer_run(optimizer, 2, &result, &options, &error));
    cgh_scene_destroy(held);
    held = scene;
    return since(start);
}
double refocus(const char *recipe, const cgh_array *levels) {
    const double start = now();
    const cgh_hologram hologram = {sizeof hologram, NULL, levels, recipe};
    options.sends_report = 0;
    check(cgh_hologram_refocus(&hologram, NULL, NULL, &result, &options, &error));
    return since(start);
}
double propagate(const cgh_array *field) {
    const double start = now();
    const cgh_free_space space = {sizeof space, 1e-3, {8e-6}, 532e-9};
    options.sends_report = 0;
    check(cgh_propagate(field, &space, &result, &options, &error));
    return since(start);
}
double fft2(const cgh_array *array) {
    const double start = now();
    hifft_matrix *matrix;
    hifft_plan *plan;
    check(hifft_matrix_wrap(engine, HIFFT_SINGLE, array->shape[1], array->shape[0], array->data,
                            &matrix, NULL) ||
          hifft_plan_create(matrix, HIFFT_FORWARD, HIFFT_BEST, &plan, NULL) ||
          hifft_plan_execute(plan, NULL));
    hifft_plan_destroy(plan);
    hifft_matrix_destroy(matrix);
    return since(start);
}
"""

Pair = tuple[str, Callable[[], object], Callable[[], float]]


def build_twins(folder: str) -> ctypes.CDLL:
    output = f"{folder}/twins.so"
    includes = [f"-I{ROOT}/lib/{name}/include" for name in ("cgh", "hifft")]
    command = ["cc", "-O2", "-shared", "-fPIC", *includes, "-xc", "-", "-o", output]
    subprocess.run(command, input=TWINS, text=True, check=True)
    ctypes.CDLL(_library.lib._name, ctypes.RTLD_GLOBAL)  # so that they call the package's library
    return ctypes.CDLL(output)


def pairs(twins: ctypes.CDLL, side: int, threads: int) -> Iterator[Pair]:
    def twin(name: str, text: object, array: _arrays.Array) -> Callable[[], float]:
        function = getattr(twins, name)
        function.restype = ctypes.c_double
        arguments = [json.dumps(text).encode()] if text else []
        described = ctypes.pointer(_arrays.describe(name, array))
        return lambda: float(function(*arguments, described))

    def layers(image: object) -> dict[str, Any]:
        layer = {"image": image, "distance": "1mm", "phase": "zero"}
        return {"size": side, **LIGHT, "layers": [layer]}

    def tweezers(spots: object) -> dict[str, Any]:
        far_field = {"focal_length": "200mm", "spots": spots}
        optimize = {"method": "weighted-gs", "tolerance": 0}
        return {"size": side, **LIGHT, "far_field": far_field, "optimize": optimize}

    options: cghgen.Options = {"device": "cpu", "threads": threads}
    image = np.random.default_rng(0).integers(0, 256, (side, side), np.uint8)
    spots = np.array([(x, y, 0) for x in range(1, 5) for y in range(1, 5)]) * 1e-3
    field, zeros = image.astype(np.complex64), np.zeros((side, side), np.complex64)
    scene, moved = layers(image), tweezers(spots)
    hologram, optimizer = cghgen.render(scene), cghgen.Optimizer(moved, **options)
    recipe = cghgen.render(scene).recipe
    yield "render", lambda: cghgen.render(scene, **options), twin("render", layers("array"), image)
    yield "refocus", lambda: hologram.refocus(**options), twin("refocus", recipe, hologram.levels)
    yield (
        "update",
        lambda: optimizer.update(moved, iterations=2),
        twin("update", tweezers("array"), spots),
    )
    yield (
        "propagate",
        lambda: cghgen.propagate(field, "1mm", **LIGHT, **options),
        twin("propagate", None, field),
    )
    yield (
        "fft2",
        lambda: cghgen.fft2(zeros, device="cpu", threads=threads),
        twin("fft2", None, zeros),
    )


def timed(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=64, help="pixels a side")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--calls", type=int, default=1000)
    flags = parser.parse_args()
    warnings.simplefilter("ignore", cghgen.HologramWarning)  # the first updates leave spots uneven
    with tempfile.TemporaryDirectory() as folder:
        twins = build_twins(folder)
    twins.begin(ctypes.c_void_p(_process.workspace()), _process.CACHE_FOLDER, flags.threads)
    print(
        "| Call | From C, ms | Python adds, median | Between the least times |\n|---|---|---|---|"
    )
    for name, from_python, from_c in pairs(twins, flags.size, flags.threads):
        times = [(1e3 * timed(from_python), 1e3 * from_c()) for _ in range(flags.calls)]
        python, c = zip(*times, strict=True)
        added = statistics.median(ours - theirs for ours, theirs in times)
        least = min(python) - min(c)
        print(f"| `{name}` | {statistics.median(c):.3f} | {added:.3f} | {least:.3f} |")


if __name__ == "__main__":
    main()

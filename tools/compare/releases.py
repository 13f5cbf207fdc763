#!/usr/bin/env python3
"""Checks that two builds render and refocus alike, to rounding.

It runs the examples and seeded random scenes through both. For each kind of job it prints how many
results were byte-identical and the difference that came nearest to its bound. It keeps the files of
scenes that fail, and then exits with 1. Needs Pillow, NumPy, SciPy and tifffile.
"""

import argparse
import filecmp
import json
import math
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from bounds import Difference, Judge, rms, view_difference
from builds import Build, Failure, Hologram
from cases import EXAMPLES, Case, Json, RandomScene, example

T = TypeVar("T")

# A random direction may miss the hologram's frequencies. Both builds must then say so.
VIEW_MISSES = "lies within that --view"


class NothingInView(Exception):
    pass


@dataclass
class Result:
    kind: str
    is_identical: bool = False
    differences: list[Difference] = field(default_factory=list)
    problem: str = ""
    plan: Json = field(default_factory=dict)

    def failures(self) -> list[str]:
        beyond = [describe(one) for one in self.differences if not one.is_allowed]
        return [self.problem] if self.problem else beyond


def describe(difference: Difference) -> str:
    return f"{difference.measure}: {difference.value:.3g}, bound {difference.bound:.3g}"


def same_files(old: Path, new: Path) -> bool:
    names = sorted(os.listdir(old))
    if names != sorted(os.listdir(new)):
        raise Failure(f"{old} and {new} hold files of different names")
    return all(filecmp.cmp(old / name, new / name, shallow=False) for name in names)


def views_of(recipe: Json, dice: random.Random) -> list[tuple[str, str, list[str]]]:
    """Each view's kind, file and flags: the whole field, and then two of the other kinds."""
    distances = recipe["distances"]
    one = ["-z", str(dice.choice(distances))]
    several = ["-z", ",".join(str(dice.choice(distances) * share) for share in (1, 0.9, -0.5))]
    corner = [dice.randrange(side - 1) for side in recipe["size"]]
    sides = [
        dice.randint(1, side - first) for side, first in zip(recipe["size"], corner, strict=True)
    ]
    widest = math.asin(min(np.min(recipe["wavelength"]) / (2 * max(recipe["pitch"])), 1))
    angles = ",".join(str(math.degrees(widest) * dice.uniform(-0.4, 0.4)) for _ in "xy")
    field = [] if recipe.get("subframes", 1) > 1 else ["--field"]  # they add only as intensities
    either = dice.choice([one, several]) + dice.choice([[], field])
    others = [
        ("one distance", "view.tif", one),
        ("several distances", dice.choice(["view.npy", "view.tif"]), several),
        ("--region", "view.npy", [*either, "--region", ",".join(map(str, corner + sides))]),
        ("--view", "view.npy", [*either, "--view", angles]),
        ("--as-lit", "view.npy", [*either, "--as-lit"]),
        (
            "picture",
            "view.png",
            [*dice.choice([one, several]), "--max-size", dice.choice(["50", "2048"])],
        ),
    ]
    return [("--field", "view.npy", [*one, *field]), *dice.sample(others, 2)]


@dataclass
class Trial:
    """One scene, in a folder of its own."""

    old: Build
    new: Build
    folder: Path
    case: Case
    results: list[Result] = field(default_factory=list)

    def with_both(self, job: Callable[[Build], T]) -> list[T]:
        """Tries the second build even if the first refuses, to tell which of them do."""
        outputs, refusals = [], []
        for build in (self.old, self.new):
            try:
                outputs.append(job(build))
            except Failure as refusal:
                refusals.append(str(refusal))
        if not outputs and all(VIEW_MISSES in refusal for refusal in refusals):
            raise NothingInView
        if refusals:
            raise Failure("\n  ".join(refusals))
        return outputs

    def memory_flags(self, program: str, *words: object) -> list[str]:
        if self.case.memory_share is None:
            return []
        report = self.folder / "dry-run.json"
        try:
            return self.old.memory_limit(self.case.memory_share, report, program, *words)
        except Failure as refusal:
            if VIEW_MISSES not in str(refusal):
                raise
            return []

    def render(self) -> Hologram:
        self.results.append(result := Result(self.case.kind))
        scene, name = self.folder / "scene.json", f"hologram{self.case.suffix}"
        scene.write_text(json.dumps(self.case.scene, indent=1))
        flags = self.case.flags + self.memory_flags(
            "cgh-gen", scene, "-o", self.folder / name, *self.case.flags
        )
        old, new = self.with_both(
            lambda build: build.render(scene, self.folder / build.name / name, flags)
        )
        result.plan = new.report["plan"]
        result.is_identical = same_files(old.path.parent, new.path.parent)
        result.differences = Judge(self.old, self.folder, old, new).differences()
        return old

    def refocus(
        self, hologram: Path, kind: str, name: str, flags: list[str], whole_rms: float
    ) -> float:
        """Returns the size of the old build's values."""
        self.results.append(result := Result(f"refocus, {kind}"))
        flags = flags + self.memory_flags(
            "cgh-reconstruct", hologram, "-o", self.folder / name, *flags
        )
        folders = {
            side: self.folder / f"{side}-view-{len(self.results) - 1}" for side in ("old", "new")
        }
        old, new = self.with_both(
            lambda build: build.refocus(hologram, folders[build.name] / name, flags)
        )
        result.is_identical = same_files(*folders.values())
        result.differences = [view_difference(old, new, whole_rms)]
        return rms(old)

    def run(self) -> list[Result]:
        try:
            hologram = self.render()
            if not hologram.tiles:
                whole, *others = views_of(hologram.recipe, random.Random(self.folder.name))
                whole_rms = self.refocus(hologram.path, *whole, 0)
                for view in others:
                    try:
                        self.refocus(hologram.path, *view, whole_rms)
                    except NothingInView:
                        self.results.pop()
        # The last three come from a file that is missing or damaged.
        except (Failure, OSError, ValueError, LookupError) as problem:
            self.results[-1].problem = f"{type(problem).__name__}: {problem}"
        return self.results


def run_trial(old: Build, new: Build, folder: Path, make: Callable[[Path], Case]) -> list[Result]:
    folder.mkdir()
    results = Trial(old, new, folder, make(folder)).run()
    failures = [f"{result.kind}: {text}" for result in results for text in result.failures()]
    if failures:
        print(f"FAILED {folder}", *failures, sep="\n  ", flush=True)
    else:
        shutil.rmtree(folder)
    return results


def random_case(index: int, folder: Path) -> Case:
    return RandomScene(index, folder).case()


def summarize(results: list[Result]) -> None:
    print(f"{'kind':30}{'jobs':>5}{'identical':>10}{'failed':>7}  worst difference")
    for kind in sorted(
        dict.fromkeys(one.kind for one in results), key=lambda kind: "refocus" in kind
    ):
        own = [one for one in results if one.kind == kind]
        differences = [each for one in own for each in one.differences if each.value]
        worst = max(differences, key=lambda one: one.value / one.bound, default=None)
        print(
            f"{kind:30}{len(own):5}{sum(one.is_identical for one in own):10}"
            f"{sum(bool(one.failures()) for one in own):7}  {describe(worst) if worst else 'none'}"
        )
    plans = [one.plan for one in results if one.plan]
    print(
        f"The new build rendered {sum(plan['bands'] > 1 for plan in plans)} scenes in bands and "
        f"{sum(plan['field'] == 'disk' for plan in plans)} in files."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", type=Path, required=True, help="the folder of a build's programs")
    parser.add_argument("--new", type=Path, required=True, help="that of the build to check")
    parser.add_argument("--examples", type=Path, default=EXAMPLES, help="scenes that both can read")
    parser.add_argument("--scenes", type=int, default=300, help="how many random ones (300)")
    parser.add_argument("--device", default="cpu", help="for both builds (cpu)")
    parser.add_argument("--jobs", type=int, default=1, help="scenes at a time (1)")
    parser.add_argument(
        "--longest-side", type=int, default=6144, help="larger examples are shrunk to this (6144)"
    )
    options = parser.parse_args()

    threads = max((os.cpu_count() or 1) // options.jobs, 2)
    flags = ["--quiet", "--device", options.device, "--threads", str(threads)]
    old, new = (
        Build("old", options.old.resolve(), flags),
        Build("new", options.new.resolve(), flags),
    )
    makers: dict[str, Callable[[Path], Case]] = {
        path.stem: partial(example, path, longest_side=options.longest_side)
        for path in sorted(options.examples.glob("*.json"))
    }
    makers |= {f"random-{index}": partial(random_case, index) for index in range(options.scenes)}
    # /tmp is often in memory, where a field cannot go to files.
    work = Path(tempfile.mkdtemp(prefix="cgh-compare-", dir=os.environ.get("TMPDIR", "/var/tmp")))
    with ThreadPoolExecutor(options.jobs) as pool:
        trials = pool.map(lambda name: run_trial(old, new, work / name, makers[name]), makers)
        results = [result for trial in trials for result in trial]
    summarize(results)
    if any(result.failures() for result in results):
        print(f"The scenes that failed are in {work}.")
        return 1
    work.rmdir()
    return 0


if __name__ == "__main__":
    sys.exit(main())

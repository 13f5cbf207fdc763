#!/usr/bin/env python3
"""Draws docs/images/scaling.png: plot.py PICTURE RESULTS.json..., from benchmark.py --json."""

import json
import math
import re
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

COLOURS = {"gpu": "tab:blue", "two cores": "tab:orange"}
LABELS = {"gpu": "GPU host", "two cores": "two cores"}


def main(picture: str, paths: list[str]) -> None:
    results: dict[str, Any] = {}
    for path in paths:
        results |= json.loads(Path(path).read_text())
    rows: list[tuple[str, int, int, Any]] = []
    for name, result in results.items():
        if match := re.fullmatch(r"(.*): (\d+), (\d+) layers", name):
            rows.append((match[1], int(match[2]), int(match[3]), result))

    figure = Figure(figsize=(10, 4), layout="constrained")
    by_size, by_layers = figure.subplots(1, 2)
    for machine, peer, side in (("gpu", "cupy", 80000), ("two cores", "scipy", 8000)):
        style = {"color": COLOURS[machine], "marker": "o"}
        sized = sorted((n, r) for own, n, count, r in rows if (own, count) == (machine, 3))
        times = {n: result["seconds"] for n, result in sized}
        peers = {n: result["peers"][peer] for n, result in sized if peer in result["peers"]}
        by_size.loglog(times.keys(), times.values(), label=f"cgh-gen, {LABELS[machine]}", **style)
        by_size.loglog(peers.keys(), peers.values(), "--", label=peer, mfc="white", **style)
        ends = [side / 3, max(times)]
        law = [times[side] * (n / side) ** 2 * math.log(n, side) for n in ends]
        by_size.loglog(ends, law, ":", color="grey", label="N² log N" if peer == "scipy" else "")

        deep = {count: r["seconds"] for own, n, count, r in rows if (own, n) == (machine, side)}
        by_layers.plot(deep.keys(), deep.values(), label=f"{side:,}², {LABELS[machine]}", **style)
    by_size.set(xlabel="pixels a side, N (3 layers)", ylabel="seconds, whole process")
    by_layers.set(xlabel="layers", ylabel="seconds", xlim=(0, None), ylim=(0, None))
    for axes in (by_size, by_layers):
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small", loc="lower right")
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])

"""Gives a repaired wheel an OpenMP runtime of its own, assimp, and the licences of what it carries.

Usage: finish_wheel.py WHEEL CONDA_ENVIRONMENT ASSIMP_ENVIRONMENT OUTPUT_FOLDER
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rename_openmp(root: Path, environment: Path) -> None:
    """auditwheel renames libgomp's file, but not its functions. PyTorch loads another libgomp for
    the whole process, which would take those of our calls that it knows and leave us the rest."""
    (runtime,) = root.glob("cghgen.libs/libgomp*")
    nm = environment / "bin/x86_64-conda-linux-gnu-nm"
    names = set(re.findall(r" T (\w+)", run(nm, "--dynamic", "--defined-only", runtime)))
    table = root.parent / "names"
    table.write_text("".join(f"{name} cghgen_{name}\n" for name in sorted(names)))
    for binary in [runtime, root / "cghgen/lib/libcgh.so", *root.glob("cghgen/bin/*")]:
        run("patchelf", "--rename-dynamic-symbols", table, binary)


def add_licences(root: Path, environment: Path) -> None:
    (information,) = root.glob("*.dist-info")
    licences = information / "licenses"
    licences.mkdir(exist_ok=True)
    records = [json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json")]
    owners = {file: record for record in records for file in record["files"]}
    bundled = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in root.glob("cghgen.libs/*")]
    packages = {owners[f"lib/{file}"]["name"] for file in [*bundled, "libfftw3.a"]}
    lines = []
    for record in records:
        if (name := record["name"]) in packages:
            texts = Path(record["extracted_package_dir"], "info/licenses")
            if name == "libgomp":  # its package holds only an exception to the GPL
                texts = environment / "share/licenses/gcc-libs"
            shutil.copytree(texts, licences / name)
            lines.append(f"{name} {record['version']} {record['build']}: {record['license']}\n")
    (licences / "conda-forge-packages.txt").write_text("".join(sorted(lines)))
    shutil.copy("/usr/share/common-licenses/GPL-3", licences / "libgomp")
    shutil.copy("/usr/share/doc/librandom123-dev/copyright", licences / "Random123")


def add_assimp(root: Path, environment: Path) -> None:
    """It is loaded only for a mesh, so auditwheel does not see it."""
    shutil.copy(environment / "lib/libassimp.so.5", root / "cghgen.libs")
    (record,) = environment.glob("conda-meta/assimp-*.json")
    (licences,) = root.glob("*.dist-info/licenses")
    package = Path(json.loads(record.read_text())["extracted_package_dir"])
    shutil.copytree(package / "info/licenses", licences / "assimp")


def main() -> None:
    wheel, environment, assimp, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        run("wheel", "unpack", "--dest", folder, wheel)
        (root,) = Path(folder).iterdir()
        rename_openmp(root, environment)
        add_licences(root, environment)
        add_assimp(root, assimp)
        run("wheel", "pack", "--dest-dir", output, root)
    print(output / wheel.name)


if __name__ == "__main__":
    main()

"""Measures a full scan at ten times the rows, the files and the distinct keys.

Exits with 1 if memory passes its bound or grows with them, or if time grows faster than they do.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from scan import MOST_MIB, run_auron
from timing import Run, script

ROWS = 50_000_000
# Ten times as much may take this many times as long, and this many times the memory.
MOST_SLOWDOWN, MOST_SWELLING = 13, 1.4
# The forms of many_files.py, each with its usual number of files.
FILES = [
    ("files", "folder", 5_000),
    ("files", "folder", 50_000),
    ("files, ten to a partition", "partitions", 5_000),
    ("files in Delta, with deletion vectors", "delta", 5_000),
    ("files in Iceberg", "iceberg", 5_000),
]


def write_keys(path: Path, rows: int, keys: int) -> None:
    """Writes a column k in which each of some keys is as common as the others."""
    # Imported here, in a child: a process's peak memory starts from its parent's.
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq
    from tables import scramble

    path.parent.mkdir()
    column = scramble(np.arange(rows, dtype=np.uint64) % np.uint64(keys)).astype(np.int64)
    pq.write_table(pa.table({"k": column}), path)


def linked(source: Path, copies: int, scratch: Path) -> Path:
    """Returns a table that has each of another's files several times, as hard links."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for file in source.glob("*.parquet"):
        for copy in range(copies):
            os.link(file, folder / f"{copy}-{file.name}")
    return folder


def many_files(cache: Path, form: str, files: int) -> Path:
    folder = cache / "growth" / f"{form}-{files}"
    subprocess.run(script("many_files.py", str(folder), form, str(files)), check=True)
    return folder


def cases(cache: Path, scratch: Path) -> dict[str, tuple[str, Path, Path]]:
    """Returns by name a key, a usual table, and one with ten times as much."""
    write = script("tables.py", str(cache), str(ROWS), "pyarrow", "snappy")
    subprocess.run(write, check=True)
    usual = cache / str(ROWS) / "pyarrow-snappy"
    few, many = scratch / "few", scratch / "many"
    with ProcessPoolExecutor(1) as child:
        for folder, *shape in [(few, ROWS, ROWS // 10), (many, ROWS, ROWS)]:
            child.submit(write_keys, folder / "0.parquet", *shape).result()
    tenfold = linked(usual, 10, scratch)
    return {
        "50M and 500M rows, int64": ("user_id", usual, tenfold),
        "50M and 500M rows, long strings": ("session_id", usual, tenfold),
        "5M and 50M distinct keys": ("k", few, many),
    } | {
        f"{n:,} and {10 * n:,} {name}": (
            "k",
            many_files(cache, form, n),
            many_files(cache, form, 10 * n),
        )
        for name, form, n in FILES
    }


def measure_once(auron: str, key: str, table: Path) -> Run:
    """Runs a scan. Its seconds are the processor's, which other work on the machine moves less."""
    before = os.times()
    run = run_auron(auron, "skew", "--key", key, "--sample", "all", str(table))
    after = os.times()
    run.seconds = after.children_user - before.children_user
    run.seconds += after.children_system - before.children_system
    return run


def measure(auron: str, key: str, table: Path) -> Run:
    """Returns the median time and memory of three scans. The first may find the page cache cold."""
    runs = [measure_once(auron, key, table) for _ in range(3)]
    return Run(median(run.seconds for run in runs), median(run.mib for run in runs), b"")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 64])
    args = parser.parse_args()

    missed = False
    args.cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=args.cache) as scratch:
        print("| Tables | Workers | CPU, s | Tenfold | Ratio | MiB | Tenfold |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for name, (key, *tables) in cases(args.cache, Path(scratch)).items():
            for workers in args.workers:
                os.environ["GOMAXPROCS"] = str(workers)
                usual, tenfold = (measure(args.auron, key, t) for t in tables)
                ratio = tenfold.seconds / usual.seconds
                missed |= ratio > MOST_SLOWDOWN or max(usual.mib, tenfold.mib) >= MOST_MIB
                missed |= tenfold.mib > MOST_SWELLING * usual.mib
                print(
                    f"| {name} | {workers} | {usual.seconds:.2f} | {tenfold.seconds:.2f} "
                    f"| {ratio:.1f} | {usual.mib:.0f} | {tenfold.mib:.0f} |",
                    flush=True,
                )
    if missed:
        sys.exit(
            f"Missed a target: under {MOST_MIB} MiB, "
            f"and at most {MOST_SWELLING}x the memory and {MOST_SLOWDOWN}x the time"
        )


if __name__ == "__main__":
    main()

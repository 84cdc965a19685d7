"""Times the default run on a billion rows beside DuckDB, and checks its shares and intervals.

Exits with 1 if an interval misses the truth or a target is missed.
"""

import argparse
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from scan import MOST_MIB, run_auron

T = TypeVar("T")
ROWS, SOURCE_ROWS, KEY = 1_000_000_000, 50_000_000, "user_id"
TABLES = ["pyarrow", "spark", "polars", "duckdb", "distinct"]
LEAST_OVER_TOP_K, LEAST_OVER_SAMPLE, MOST_POINTS = 50, 10, 0.2
TOP_K = f"SELECT approx_top_k({KEY}, 20) FROM read_parquet(?)"
SAMPLE = (
    f"SELECT {KEY}, count(*) n FROM (SELECT {KEY} FROM read_parquet(?) USING SAMPLE 1% (system))"
    " GROUP BY ALL ORDER BY n DESC LIMIT 20"
)


def apart(function: Callable[..., T], *args: object) -> T:
    """Calls a function in a new process: auron's peak memory is measured as at least this one's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def write_source(cache: Path, writer: str) -> Path:
    import tables

    return tables.table(cache, SOURCE_ROWS, writer, "snappy")


def write_distinct(out: Path) -> None:
    import pyarrow.parquet as pq
    import tables

    rows = SOURCE_ROWS // tables.FILES
    for i in range(ROWS // rows):
        pq.write_table(tables.part(i, rows).select([KEY, "country"]), out / f"part-{i}.parquet")


def link(source: Path, out: Path) -> None:
    for copy in range(ROWS // SOURCE_ROWS):
        for file in source.glob("*.parquet"):
            os.link(file, out / f"{copy}-{file.name}")


def table(cache: Path, name: str) -> Path:
    """Returns a table's folder, making it first if the cache lacks it."""
    folder = cache / str(ROWS) / name
    if not folder.exists():
        partial = folder.with_suffix(f".{os.getpid()}")
        partial.mkdir(parents=True)
        if name == "distinct":
            apart(write_distinct, partial)
        else:
            link(apart(write_source, cache, name), partial)
        partial.rename(folder)
    return folder


def query(sql: str, folder: Path) -> tuple[float, list[Any]]:
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as db:
        db.execute("SET enable_progress_bar = false")
        start = time.perf_counter()
        rows = db.execute(sql, [f"{folder}/*.parquet"]).fetchall()
        return time.perf_counter() - start, rows


def worst_error(report: Any, folder: Path) -> float:
    """Returns by how many points a listed key's share is off, at most."""
    listed = {group["value"][0]: group["rows"] for group in report["keys"][0]["top"]}
    values = ", ".join(value for value in listed if value is not None)
    sql = f"SELECT {KEY}::text, count(*) FROM read_parquet(?)"
    _, counts = apart(query, f"{sql} WHERE {KEY} IS NULL OR {KEY} IN ({values}) GROUP BY 1", folder)
    for value, rows in counts:
        if not listed[value]["low"] <= rows <= listed[value]["high"]:
            sys.exit(f"{folder.name}: {value} has {rows} rows, and auron gives {listed[value]}")
    return float(max(abs(listed[value]["estimate"] - rows) for value, rows in counts) * 100 / ROWS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    args = parser.parse_args()

    print("| Table | auron, s | MiB | Worst share, points | `approx_top_k` | `USING SAMPLE 1%` |")
    print("|---|--:|--:|--:|--:|--:|")
    missed = []
    for name in args.tables:
        folder = table(args.cache, name)
        command = [args.auron, "skew", "--key", KEY, str(folder)]
        error = worst_error(run_auron(*command).report, folder)  # this warms the page cache
        runs = [run_auron(*command) for _ in range(3)]
        seconds, mib = min(run.seconds for run in runs), max(run.mib for run in runs)
        top_k = apart(query, TOP_K, folder)[0]
        sample = min(apart(query, SAMPLE, folder)[0] for _ in range(3))
        print(
            f"| {name} | {seconds:.2f} | {mib:.0f} | {error:.3f} "
            f"| {top_k:.1f} s, {top_k / seconds:.0f}x | {sample:.1f} s, {sample / seconds:.1f}x |",
            flush=True,
        )
        slow = top_k < LEAST_OVER_TOP_K * seconds or sample < LEAST_OVER_SAMPLE * seconds
        if slow or error > MOST_POINTS or mib >= MOST_MIB:
            missed.append(name)
    if missed:
        sys.exit(f"Missed a target on {', '.join(missed)}")


if __name__ == "__main__":
    main()

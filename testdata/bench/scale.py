"""Times tables of very many files and of very many columns beside DuckDB, and prints a table.

Each is also timed at a tenth of its size. Exits with 1 if an answer differs or a target is missed.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from peers import TOP, Rows
from scan import MOST_MIB, disagreement, run_auron

FILES, FILE_ROWS, FOLDERS = 100_000, 200, 100
COLUMNS, WIDE_FILES, WIDE_FILE_ROWS = 1_000, 4, 100_000
SEED = 20270102
# Ten times the files or columns may take this many times as long, which allows for noise.
MOST_GROWTH = 12.0


def write_files(folder: Path, files: int) -> None:
    import pyarrow.parquet as pq
    from tables import part

    for day in range(FOLDERS):
        rows = part(day, files // FOLDERS * FILE_ROWS)
        (partition := folder / f"day={day}").mkdir(parents=True)
        for number in range(files // FOLDERS):
            some = rows.slice(number * FILE_ROWS, FILE_ROWS)
            pq.write_table(some, partition / f"part-{number}.parquet", store_schema=False)


def write_columns(folder: Path, columns: int) -> None:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq
    from tables import hex_ids, scramble, zipf

    rows = WIDE_FILE_ROWS
    rng = np.random.default_rng(SEED)
    shapes: list[Callable[[], pa.Array]] = [
        lambda: pa.array(rng.random(rows) < 0.9),
        lambda: hex_ids(zipf(rng, rows, 200)),
        lambda: pa.array(zipf(rng, rows, 50_000).astype(np.int32)),
        lambda: pa.array(scramble(zipf(rng, rows, 20_000_000)).astype(np.int64)),
        lambda: hex_ids(zipf(rng, rows, 30_000_000)),
    ]
    folder.mkdir(parents=True)
    for number in range(WIDE_FILES):
        table = pa.table({f"c{i}": shapes[i % len(shapes)]() for i in range(columns)})
        pq.write_table(table, folder / f"part-{number}.parquet")


WRITERS = {"files": write_files, "columns": write_columns}


class Case(NamedTuple):
    unit: str
    size: int
    key: str | None  # None for the whole table


CASES = {
    "files-key": Case("files", FILES, "user_id"),
    "files-whole": Case("files", FILES, None),
    "columns-key": Case("columns", COLUMNS, "c3"),
    "columns-whole": Case("columns", COLUMNS, None),
}


def write(folder: str, unit: str, size: str) -> None:
    unfinished = Path(folder + ".tmp")
    shutil.rmtree(unfinished, ignore_errors=True)
    WRITERS[unit](unfinished, int(size))
    unfinished.rename(folder)


def group_each(folder: str, *columns: str) -> None:
    """Prints DuckDB's heaviest keys of each column, and the seconds that the queries took."""
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    db.execute(f"SET parquet_metadata_cache = {len(columns) > 1}")
    sql = f"SELECT {{}}, count(*) n FROM read_parquet(?) GROUP BY ALL ORDER BY n DESC LIMIT {TOP}"
    start = time.perf_counter()
    rows = [db.execute(sql.format(c), [f"{folder}/**/*.parquet"]).fetchall() for c in columns]
    seconds = time.perf_counter() - start
    texts = [[(str(v).lower() if isinstance(v, bool) else v, n) for v, n in top] for top in rows]
    print(json.dumps({"seconds": seconds, "rows": texts}))


# These run in processes of their own: a child starts with its parent's peak memory.
STEPS: dict[str, Callable[..., None]] = {"write": write, "group_each": group_each}


def step(*args: str) -> bytes:
    return subprocess.check_output([sys.executable, __file__, *args])


def measure(auron: str, cache: Path, case: Case, repeats: int) -> tuple[float, float, float]:
    """Returns auron's best seconds, its peak MiB, and DuckDB's seconds."""
    folder = cache / "scale" / f"{case.size}-{case.unit}"
    if not folder.exists():
        step("write", str(folder), case.unit, str(case.size))
    command = [auron, "skew", str(folder), *(["--key", case.key] if case.key else [])]
    run = run_auron(*command)  # this also brings the files into the page cache
    keys, seconds, mib = run.report["keys"], [], run.mib
    for _ in range(repeats):
        run = run_auron(*command)
        seconds.append(run.seconds)
        mib = max(mib, run.mib)
    peer = json.loads(step("group_each", str(folder), *(key["columns"][0] for key in keys)))
    tops: list[Rows] = peer["rows"]
    for key, top in zip(keys, tops, strict=True):
        if problem := disagreement({"keys": [key]}, top):
            sys.exit(f"{folder.name} {key['columns']}: DuckDB disagrees: {problem}")
    return min(seconds), mib, peer["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_args()

    print("| Table | Keys | auron, s | MiB | DuckDB, s | Ratio |")
    print("|---|---|--:|--:|--:|--:|")
    missed = []
    for name in args.cases:
        times = []
        for case in (CASES[name]._replace(size=CASES[name].size // 10), CASES[name]):
            seconds, mib, peer = measure(args.auron, args.cache, case, args.repeats)
            times.append(seconds)
            print(
                f"| {case.size:,} {case.unit} | {case.key or 'all'} | {seconds:.2f} | {mib:.0f} "
                f"| {peer:.2f} | {peer / seconds:.1f} |",
                flush=True,
            )
        if mib >= MOST_MIB or seconds >= peer or times[1] > MOST_GROWTH * times[0]:
            missed.append(name)
    if missed:
        sys.exit(f"Not linear, faster than DuckDB and under {MOST_MIB} MiB: {', '.join(missed)}")


if __name__ == "__main__":
    if len(sys.argv) > 1 and sys.argv[1] in STEPS:
        STEPS[sys.argv[1]](*sys.argv[2:])
    else:
        main()

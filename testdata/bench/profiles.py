"""Times merging 1,000 saved profiles, advice from one, and a task on a cluster.

Exits with 1 if an answer is wrong or a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scan import MOST_MIB, run_auron

DAYS, DAY_ROWS, TABLE_ROWS = 1000, 200_000, 50_000_000
MOST_MERGE_SECONDS, MOST_ADVICE_SECONDS = 10.0, 0.1
# Each has more keys a day than a profile holds exactly. Small row groups name every key.
CASES = {
    "int64": ("user_id", DAY_ROWS),
    "string": ("session_id", DAY_ROWS),
    "small-groups": ("user_id", 10_000),
}
FEW_TASKS, MANY_TASKS, EXECUTORS = 8, 136, 2


def sketch_days(auron: str, folder: Path) -> None:
    """Saves each case's profile of each day. The days themselves are not kept."""
    import pyarrow.parquet as pq
    from tables import part

    for case in CASES:
        (folder / case).mkdir(parents=True, exist_ok=True)
    for day in range(DAYS):
        missing = [case for case in CASES if not (folder / case / f"{day}.auron").exists()]
        rows = part(day, DAY_ROWS) if missing else None
        for case in missing:
            assert rows is not None
            key, group_rows = CASES[case]
            file, saved = folder / f"day-{day}.parquet", folder / case / f"{day}.auron"
            pq.write_table(rows.select([key]), file, row_group_size=group_rows, compression="none")
            subprocess.run([auron, "sketch", "--key", key, file, "-o", saved], check=True)
            file.unlink()


def timed(
    *command: object, stdin: bytes = b"", env: dict[str, str] | None = None
) -> tuple[float, float]:
    """Returns a command's seconds and its peak MiB."""
    start, words = time.perf_counter(), [str(word) for word in command]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=os.environ | (env or {})
    ) as process:
        assert process.stdin
        process.stdin.write(stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(words[:3])} failed")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return time.perf_counter() - start, usage.ru_maxrss / unit


def merges(auron: str, folder: Path) -> list[str]:
    """Prints a table, and returns what went wrong."""
    faults = []
    print("| Key | A day's profile | Merged | Merging | Peak memory | Advice |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in CASES:
        merged = folder / f"{case}.auron"
        seconds, mib = min(timed(auron, "merge", folder / case, "-o", merged) for _ in range(3))
        runs = [run_auron(auron, "skew", str(merged), "--op=window") for _ in range(11)]
        advice = statistics.median(run.seconds for run in runs)
        sizes = [f"{f.stat().st_size / 2**20:.2f} MiB" for f in (folder / case / "0.auron", merged)]
        figures = [*sizes, f"{seconds:.1f} s", f"{mib:.0f} MiB", f"{1000 * advice:.0f} ms"]
        print(f"| {case} | {' | '.join(figures)} |")
        if runs[0].report["table"]["rows"]["estimate"] != DAYS * DAY_ROWS:
            faults.append(f"{case}: the merged rows are wrong")
        if seconds > MOST_MERGE_SECONDS or mib > MOST_MIB or advice > MOST_ADVICE_SECONDS:
            faults.append(f"{case}: a target is missed")
    return faults


def tasks(auron: str, table: Path) -> None:
    """Prints what one core takes for a large task and for a small one."""
    print("| Key | Fixed | For 100 million rows | Bytes read per row |\n|---|--:|--:|--:|")
    for key in ("user_id", "session_id"):
        seconds = []
        for shards in (1, 100):
            plan = [auron, "plan", "--key", key, f"--shards={shards}", str(table), "-o", "-"]
            task = subprocess.run(plan, check=True, capture_output=True).stdout.splitlines()[0]
            runs = [
                timed(auron, "spark-task", "run", stdin=task, env={"GOMAXPROCS": "1"})
                for _ in range(5)
            ]
            seconds.append(statistics.median(run[0] for run in runs))
        whole = (seconds[0] - seconds[1]) / 0.99
        read = run_auron(auron, "skew", "--key", key, str(table)).report["scan"]["bytes_read"]
        fixed, rate = 1000 * (seconds[1] - whole / 100), whole * 1e8 / TABLE_ROWS
        print(f"| {key} | {fixed:.0f} ms | {rate:.1f} s | {read / TABLE_ROWS:.1f} |")


def cluster(auron: str, table: Path) -> list[str]:
    """Prints what Spark takes to start, and what each further task adds, merging included."""
    import pyspark

    flags, seconds, faults = ["--key=user_id", str(table)], [], []
    expected = run_auron(auron, "skew", *flags).report["keys"]
    with tempfile.TemporaryDirectory() as home:
        for folder in ("bin", "jars", "python"):
            Path(home, folder).symlink_to(Path(pyspark.__file__).parent / folder)
        env = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": "2.13", "SPARK_HOME": home}
        spark = [f"--master=local-cluster[{EXECUTORS},1,1024]", "--conf", "spark.ui.enabled=false"]
        out = Path(home, "report.json")
        for count in (FEW_TASKS, MANY_TASKS):
            command = [auron, "spark", *flags, f"--tasks={count}", "-o", out, "--", *spark]
            seconds.append(timed(*command, env=env | {"PYSPARK_PYTHON": sys.executable})[0])
            if json.loads(out.read_text())["keys"] != expected:
                faults.append(f"{count} tasks give another answer than one machine")
    each = (seconds[1] - seconds[0]) * EXECUTORS / (MANY_TASKS - FEW_TASKS)
    print(
        f"On Spark: {seconds[0]:.1f} s in {FEW_TASKS} tasks, {each:.2f} s of a core for each more"
    )
    return faults


def main() -> None:
    steps = ["days", "merges", "tasks", "cluster"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--steps", nargs="+", choices=steps, default=steps)
    args, faults = parser.parse_args(), []
    # Another process writes the tables, since this one's memory would count as its children's.
    if args.steps == ["days"]:
        return sketch_days(args.auron, args.cache / "profiles")
    if "days" in args.steps:
        subprocess.run(
            [sys.executable, __file__, args.auron, args.cache, "--steps=days"], check=True
        )
    if "merges" in args.steps:
        faults += merges(args.auron, args.cache / "profiles")
    table = args.cache / str(TABLE_ROWS) / "duckdb-snappy"
    if {"tasks", "cluster"} & set(args.steps):
        writer = [Path(__file__).with_name("tables.py"), args.cache, TABLE_ROWS, "duckdb", "snappy"]
        subprocess.run([sys.executable, *map(str, writer)], check=True)
    if "tasks" in args.steps:
        tasks(args.auron, table)
    if "cluster" in args.steps:
        faults += cluster(args.auron, table)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()

"""Times Spark jobs as they are and with auron's recipe, and prints a Markdown table.

Usage: jobs.py AURON CACHE [JOB...]
"""

import os
import subprocess
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

ROWS, USERS, FILES, PARTITIONS, REPEATS = 4_000_000, 500_000, 8, 32, 3
SIZES = ["--partitions", str(PARTITIONS), "--target-size=8m", "--broadcast-limit=1m"]
LEFT_JOIN = ["join", "events", "users", "--how=left"]
# Each job's command, and the remedy that it is timed with.
JOBS = {
    "left join, hot key": ([*LEFT_JOIN, "--on=hot=id"], "split_broadcast"),
    "left join, hot key, salted": ([*LEFT_JOIN, "--on=hot=id"], "salt"),
    "left join, NULLs": ([*LEFT_JOIN, "--on=sparse=id"], "bypass_nulls"),
    "join, small side": (["join", "events", "plans", "--on=plan=id"], "broadcast"),
    "join, exploding key": (["join", "pairs", "pairs", "--on=k"], "salt"),
    "window": (["skew", "events", "--key=hot", "--op=window", "--agg=sum(x)"], "rewrite"),
    "sum, salted against advice": (
        ["skew", "events", "--key=hot", "--op=agg", "--agg=sum(x)"],
        "salt",
    ),
}


def write_tables(folder: Path) -> list[str]:
    rng = np.random.default_rng(1)
    users, is_hot = rng.integers(USERS, size=ROWS), rng.random(ROWS) < 0.6
    pairs = rng.permutation(np.concatenate([np.full(12_000, -7), np.arange(100_000)]))
    tables: dict[str, dict[str, Any]] = {
        "events": {
            "hot": np.where(is_hot, 7, users),
            "sparse": pa.array(users, mask=is_hot),
            "plan": np.where(is_hot, 7, users % 1000),
            "x": rng.random(ROWS),
        },
        "users": {"id": np.arange(USERS), "score": rng.random(USERS)},
        "plans": {"id": np.arange(1000), "price": rng.random(1000)},
        "pairs": {"k": pairs, "y": rng.random(len(pairs))},
    }
    for name, columns in tables.items():
        table = pa.table(columns)
        (folder / name).mkdir(parents=True, exist_ok=True)
        size = len(table) // FILES
        for i in range(FILES):
            pq.write_table(table.slice(i * size, size), folder / name / f"{i}.parquet")
    return list(tables)


def run(spark: Any, query: str) -> tuple[float, float]:
    """Returns the seconds that a query takes, and those of its longest task."""
    context, group = spark.sparkContext, uuid.uuid4().hex
    context.setJobGroup(group, "")
    start = time.perf_counter()
    spark.sql(query)._jdf.queryExecution().toRdd().count()
    wall = time.perf_counter() - start
    core, tracker = context._jsc.sc(), context.statusTracker()
    core.listenerBus().waitUntilEmpty()
    longest = 0
    for job in map(tracker.getJobInfo, tracker.getJobIdsForGroup(group)):
        for stage in job.stageIds:
            tasks = core.statusStore().taskList(stage, 0, 1000)
            for task in map(tasks.apply, range(tasks.size())):
                longest = max(longest, task.duration().get())
    return wall, longest / 1000


def main(auron: str, folder: Path, names: list[str]) -> None:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings: dict[str, Any] = {
        "spark.driver.memory": "3g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.autoBroadcastJoinThreshold": "-1",
        "spark.sql.files.maxPartitionBytes": "8m",
        "spark.sql.shuffle.partitions": PARTITIONS,
    }
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    for table in write_tables(folder):
        spark.read.parquet(str(folder / table)).createOrReplaceTempView(table)
    print("| Job | Remedy | Plain | Fixed | Longest task, plain | Longest task, fixed |")
    print("|---|---|---|---|---|---|")
    for name in names or JOBS:
        command, remedy = JOBS[name]
        queries = [
            subprocess.check_output([auron, *command, *SIZES, "--remedy", r], cwd=folder, text=True)
            for r in ("none", remedy)
        ]
        rounds = [[run(spark, query) for query in queries] for _ in range(REPEATS)]
        plain, fixed = (min(times) for times in zip(*rounds, strict=True))
        cells = " | ".join(f"{s:.1f} s" for s in (plain[0], fixed[0], plain[1], fixed[1]))
        print(f"| {name} | `{remedy}` | {cells} |", flush=True)
    spark.stop()


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]) / "jobs", sys.argv[3:])

"""Runs a query on Spark, and reports what its tasks read from shuffles."""

import uuid
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

# Spark then shuffles both sides of a join, with one task for each reducer.
PLAIN = {"spark.sql.adaptive.enabled": "false", "spark.sql.autoBroadcastJoinThreshold": "-1"}


class Task(NamedTuple):
    rows: int
    compressed: int


class Run(NamedTuple):
    stages: list[list[Task]]  # those that read a shuffle, in order
    plan: object

    @property
    def heaviest(self):
        return max((task.rows for stage in self.stages for task in stage), default=0)


def run(spark, frame, action=None):
    """Computes every row of a frame, or calls an action that does."""
    context, group = spark.sparkContext, uuid.uuid4().hex
    context.setJobGroup(group, "")
    execution = frame._jdf.queryExecution()
    (action or (lambda: execution.toRdd().count()))()
    core, tracker = context._jsc.sc(), context.statusTracker()
    core.listenerBus().waitUntilEmpty()
    jobs = map(tracker.getJobInfo, tracker.getJobIdsForGroup(group))
    stages = []
    for stage in sorted({stage for job in jobs for stage in job.stageIds}):
        if core.statusStore().lastStageAttempt(stage).shuffleReadRecords() == 0:
            continue
        found, tasks = core.statusStore().taskList(stage, 0, 10_000), {}
        for task in map(found.apply, range(found.size())):
            read = task.taskMetrics().get().shuffleReadMetrics()
            tasks[task.index()] = Task(read.recordsRead(), read.localBytesRead())
        stages.append([tasks[index] for index in sorted(tasks)])
    return Run(stages, execution.executedPlan())


def write(folder, columns, files=1):
    """Writes a table as equal files of one row group each, and returns its folder."""
    table = pa.table(columns)
    Path(folder).mkdir(parents=True)
    size = -(-len(table) // files)
    for i in range(files):
        pq.write_table(table.slice(i * size, size), Path(folder) / f"{i:02}.parquet")
    return folder


def tokens(rng, rows, length):
    """Returns random strings of hexadecimal digits."""
    text = rng.bytes(rows * length // 2).hex()
    return pa.array([text[i : i + length] for i in range(0, len(text), length)])

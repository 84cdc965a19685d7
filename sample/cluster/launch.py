"""Runs auron's tasks on Spark, and merges their results in a tree.

The arguments are the executors' binary and a folder. The folder has the file "tasks", one
to a line, and gets either "result" or "error". Only the binary knows what any of them means.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from pyspark import SparkConf, SparkContext, SparkFiles, TaskContext

FAN_IN = 32
# What surrounds the binary's own message in the exceptions that Spark wraps it in.
FAILURE = re.compile(r"RuntimeError: \[auron\] (.*)")


def call(binary: str, *args: str, task: bytes = b"") -> bytes:
    """Runs the shipped binary on as many cores as a Spark task has."""
    context = TaskContext.get()
    environment = {**os.environ, "GOMAXPROCS": str(context.cpus() if context else 1)}
    command = [SparkFiles.get(binary), "spark-task", *args]
    try:
        done = subprocess.run(command, input=task, capture_output=True, env=environment)
    except OSError as error:
        machine = os.uname()
        raise RuntimeError(
            f"[auron] cannot run the binary on {machine.sysname} {machine.machine}: "
            f"{error.strerror}; give one built for that with --executor-binary"
        ) from None
    if done.returncode != 0:
        lines = done.stderr.decode(errors="replace").splitlines()
        message = lines[0].removeprefix("auron: ") if lines else f"exit status {done.returncode}"
        raise RuntimeError(f"[auron] {message}")
    return done.stdout


def merge(binary: str, results: Iterable[tuple[int, bytes]]) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory(dir=SparkFiles.getRootDirectory()) as folder:
        paths = []
        for number, result in results:
            paths.append(os.path.join(folder, str(number)))
            Path(paths[-1]).write_bytes(result)
        yield call(binary, "merge", *paths)


def run(spark: SparkContext, binary: str, tasks: list[bytes]) -> bytes:
    results = spark.parallelize(tasks, len(tasks)).map(lambda task: call(binary, "run", task=task))
    while (count := results.getNumPartitions()) > 1:
        numbered = results.mapPartitionsWithIndex(lambda i, held: ((i, r) for r in held))
        grouped = numbered.partitionBy(-(-count // FAN_IN), lambda i: i // FAN_IN)
        results = grouped.mapPartitions(lambda held: merge(binary, held))
    return bytes(results.collect()[0])


def main(binary: Path, folder: Path) -> int:
    settings = SparkConf().setIfMissing("spark.log.level", "WARN")
    if settings.get("spark.app.name") in (None, Path(__file__).name):
        settings.setAppName("auron")
    with SparkContext(conf=settings) as spark:
        spark.addFile(str(binary))
        try:
            result = run(spark, binary.name, (folder / "tasks").read_bytes().splitlines())
        except Exception as error:
            if not (failure := FAILURE.search(str(error))):
                raise
            (folder / "error").write_text(failure[1], encoding="utf-8")
            return 1
    (folder / "result").write_bytes(result)
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))

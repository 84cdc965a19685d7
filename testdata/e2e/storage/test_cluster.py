"""auron spark on two real executors, against the same scan on one machine."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from cli import BASE, report
from servers import SECRET

CLUSTER = [
    "--master=local-cluster[2,1,1024]",
    "--driver-java-options=-XX:TieredStopAtLevel=1",
    *("--conf", "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1"),
    *("--conf", "spark.driver.host=127.0.0.1"),
    *("--conf", "spark.ui.enabled=false"),
]
FLAGS = ["--key=user", "--key=page,day", "--scale=5000", "--top=100"]


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    """More keys than a profile holds exactly, in a column that widens from int to bigint."""
    root, random = tmp_path_factory.mktemp("visits"), np.random.default_rng(2)
    for day in range(6):
        heavy, light = random.zipf(1.2, 80_000) % 2**31, random.integers(0, 2**31, 80_000)
        user = np.where(random.random(80_000) < 0.5, heavy, light)
        columns = {
            "user": pa.array(user, pa.int32() if day < 5 else pa.int64(), mask=user % 11 == 3),
            "page": pa.array(user % 500).cast("string"),
            "noise": random.random(80_000),
        }
        (root / f"day={day}").mkdir()
        pq.write_table(pa.table(columns), root / f"day={day}/0.parquet", row_group_size=12_000)
    return root


@pytest.fixture
def start(tmp_path):
    """Starts auron spark, with a Spark home of its own for the executors to work in."""
    home = tmp_path / "spark"
    home.mkdir()
    for part in ("bin", "jars", "python"):
        (home / part).symlink_to(Path(pyspark.__file__).parent / part)
    spark = {
        "PATH": os.environ["PATH"],
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
    }
    started = []

    def launch(*args, env=None, cluster=CLUSTER):
        command = [os.environ["AURON"], "spark", "--format=json", *map(str, args), "--", *cluster]
        with (tmp_path / "log").open("w") as log:
            environment = BASE | spark | (env or {})
            started.append(
                subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log)
            )
        return started[-1]

    yield launch
    for process in started:
        process.terminate()
        process.wait()


def result(process, tmp_path):
    output, _ = process.communicate(timeout=300)
    log = (tmp_path / "log").read_text()
    assert process.returncode == 0, log
    assert SECRET not in log
    found = json.loads(output)
    del found["table"]["path"]
    return without_bytes_read(found)


def without_bytes_read(found):
    """Each task reads its own footers, and probes each row group for its mark."""
    del found["scan"]["bytes_read"]
    return found


def test_from_s3(start, s3, visits, tmp_path):
    url, env, saved = s3.upload(visits, "visits"), s3.environment(), tmp_path / "visits.auron"
    expected = without_bytes_read(report(url, *FLAGS, env=env))
    assert expected["keys"][0]["floor"] > 0
    assert result(start(url, *FLAGS, "--save", saved, env=env), tmp_path) == expected
    s3.put("visits.auron", saved.read_bytes())
    assert without_bytes_read(report(f"{s3.url}/visits.auron", *FLAGS, env=env)) == expected


def parent(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


def test_an_executor_is_killed(start, visits, tmp_path):
    """The 36 tasks take two rounds of merging. One waits until its executor has been killed."""
    held, released, binary = tmp_path / "held", tmp_path / "released", tmp_path / "auron"
    binary.write_text(f"""#!/bin/sh
echo "$2" >> {tmp_path}/calls
if [ "$(wc -l < {tmp_path}/calls)" -ge 12 ] && mkdir {held} 2> /dev/null; then
    echo $$ > {held}/new && mv {held}/new {held}/pid
    for _ in $(seq 1200); do [ -e {released} ] && exit 1; sleep 0.1; done
fi
exec {os.environ["AURON"]} "$@"
""")
    process = start(visits, *FLAGS, "--tasks=36", "--executor-binary", binary)
    while not (held / "pid").exists():
        assert process.poll() is None, (tmp_path / "log").read_text()
        time.sleep(0.1)
    lineage = [int((held / "pid").read_text())]
    while lineage[-1] != process.pid:  # which proves that they are this test's
        lineage.append(parent(lineage[-1]))
    [executor] = [
        p for p in lineage if b"ExecutorBackend" in Path(f"/proc/{p}/cmdline").read_bytes()
    ]
    os.kill(executor, signal.SIGKILL)
    released.touch()
    assert result(process, tmp_path) == without_bytes_read(report(visits, *FLAGS))
    assert "Lost executor" in (tmp_path / "log").read_text()
    calls = (tmp_path / "calls").read_text().split()
    assert calls.count("run") > 36 and calls.count("merge") >= 3


def test_exact_counts(start, visits, tmp_path):
    flags = [visits, "--key=user", "--where=day > 0 AND noise < 0.9", "--top=3000", "--exact"]
    found = result(
        start(*flags, "--tasks=3", cluster=["--master=local[2]", *CLUSTER[1:]]), tmp_path
    )
    assert found == without_bytes_read(report(*flags))
    assert found != without_bytes_read(report(*flags[:-1]))


def test_a_binary_for_another_platform(start, visits, tmp_path):
    binary = tmp_path / "auron"
    shutil.copy(visits / "day=0/0.parquet", binary)
    cluster = ["--master=local[1]", *CLUSTER[1:]]
    process = start(visits, "--key=user", "--executor-binary", binary, cluster=cluster)
    assert (process.communicate(timeout=300)[0], process.returncode) == (b"", 1)
    last = (tmp_path / "log").read_text().splitlines()[-1]
    assert last.startswith("auron: on an executor: cannot run the binary on Linux")
    assert last.endswith("--executor-binary")

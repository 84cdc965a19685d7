"""Fixtures for the tests on real Spark. The script `run` starts them for each version."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "3g",
    # The jobs are tiny, so the JVM's optimising compiler would never pay for itself.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms1g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "4",
}


class Auron:
    """Runs the binary under test."""

    path = os.environ.get("AURON", str(Path(__file__).parents[3] / "bin" / "auron"))

    def run(self, *args):
        return subprocess.run([self.path, *map(str, args)], capture_output=True, timeout=60)

    def __call__(self, *args):
        """Returns what a command prints. It must succeed."""
        done = self.run(*args)
        assert done.returncode == 0, f"auron {args}: {done.stderr.decode()}"
        return done.stdout.decode()

    def json(self, *args):
        return json.loads(self(*args, "--format", "json"))


@pytest.fixture(scope="session")
def auron():
    return Auron()


@pytest.fixture(scope="session")
def spark_version():
    """The value of --spark-version for the Spark under test: "3.5" or "4"."""
    version = os.environ.get("AURON_SPARK_VERSION", "4")
    assert pyspark.__version__.startswith(version + ".")
    return version


@pytest.fixture(scope="session")
def spark(spark_version, tmp_path_factory):
    """The one session that all tests share. Change its settings through `conf`."""
    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        PYSPARK_PYTHON=sys.executable,
    )
    builder = SparkSession.builder.master("local[2]").config(map=SETTINGS)
    builder.config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
    session = builder.getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    yield session
    session.stop()


@pytest.fixture(scope="session")
def conf(spark):
    """`with conf({name: value}):` changes the session's settings for a block."""

    @contextmanager
    def changed(settings):
        before = {name: spark.conf.get(name, None) for name in settings}
        try:
            for name, value in settings.items():
                spark.conf.set(name, value)
            yield
        finally:
            for name, value in before.items():
                if value is None:
                    spark.conf.unset(name)
                else:
                    spark.conf.set(name, value)

    return changed

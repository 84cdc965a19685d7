import os
import sys
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import servers
from pyspark.sql import SparkSession


def server(kind):
    @pytest.fixture(scope="session")
    def fixture(tmp_path_factory):
        with ExitStack() as stack:
            yield kind(stack, tmp_path_factory.mktemp(kind.__name__))

    return fixture


s3, gcs, azure, hdfs = map(server, (servers.S3, servers.GCS, servers.Azure, servers.HDFS))


@pytest.fixture(params=["s3", "gcs", "azure", "hdfs"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["s3", "gcs", "azure"])
def bucket(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def events(tmp_path_factory):
    """A partitioned table, with the escapes and clutter that Spark leaves."""
    root, random = tmp_path_factory.mktemp("events"), np.random.default_rng(1)
    for day, zone in enumerate(["a b", "12%3A30", "x+y", "é"]):
        folder = root / f"day={day}" / f"zone={zone}"
        folder.mkdir(parents=True)
        for part, rows in enumerate([100, 150_000]):
            user = random.zipf(1.3, rows)
            columns = {
                "user": pa.array(user, mask=user % 11 == 3),
                "page": pa.array(user % 500).cast("string"),
                "noise": random.random(rows),
            }
            pq.write_table(pa.table(columns), folder / f"{part}.parquet", row_group_size=60_000)
    (root / "_SUCCESS").touch()
    (root / "_temporary").mkdir()
    (root / "_temporary/0.parquet").write_text("unfinished")
    return root


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.extraClassPath": f"{servers.TOOLS}/spark/*",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.cache-enabled": "false",
        "spark.sql.catalog.ice.warehouse": str(tmp_path_factory.mktemp("iceberg")),
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.hadoop.parquet.block.size": "8192",  # so that deletes span row groups
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session

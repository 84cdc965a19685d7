"""Writes the small valid files and tables that the tests of damage start from.

They are committed, so that the tests need only Go. To write them again, run
testdata/e2e/storage/install, and then: write.py $AURON_CACHE/storage/spark
"""

import os
import shutil
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import SparkSession

HERE = Path(__file__).parent
FILES, TABLES = HERE / "files", HERE / "tables"
# Iceberg stores whole paths, and auron follows a table that has moved.
SCRATCH = Path("/tmp/lake")
ROWS = 200


def rows() -> pa.Table:
    rng = np.random.default_rng(1)
    n, null = rng.zipf(1.4, ROWS) % 1000, rng.random(ROWS) < 0.1
    return pa.table(
        {
            "i": pa.array(n, pa.int32(), mask=null),
            "l": np.arange(ROWS) * 1_000_003,
            "s": pa.array([f"key-{v}" * (1 + v % 3) for v in n], mask=null[::-1]),
            "f": n / 4,
            "b": pa.array(n % 2 == 0, mask=null),
            "d": pa.array([Decimal(int(v) - 9) / 100 for v in n], pa.decimal128(24, 2)),
            "t": pa.array(n * 10**12, pa.timestamp("us", "UTC")),
            "a": [None if v == 2 else ["x"] * (v % 3) for v in n],
        }
    )


def write_pyarrow(table: pa.Table) -> None:
    packed, split = "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"
    delta = {"i": packed, "l": packed, "s": "DELTA_BYTE_ARRAY", "d": "DELTA_BYTE_ARRAY", "b": "RLE"}
    streams = {"i": split, "l": split, "f": split, "d": split, "s": "DELTA_LENGTH_BYTE_ARRAY"}
    version2: dict[str, Any] = {"data_page_version": "2.0", "use_dictionary": False}
    layouts: dict[str, tuple[dict[str, Any], list[str]]] = {
        "dictionary": ({"dictionary_pagesize_limit": 128}, ["none", "snappy"]),
        "plain": ({"use_dictionary": False}, ["gzip", "lz4"]),
        "delta": ({**version2, "column_encoding": delta}, ["none", "brotli"]),
        "streams": ({**version2, "column_encoding": streams}, ["none", "zstd"]),
    }
    for name, (options, codecs) in layouts.items():
        for codec, checksum in zip(codecs, ["", "-crc"], strict=True):
            pq.write_table(
                table,
                FILES / f"pyarrow-{name}-{codec}{checksum}.parquet",
                compression=codec,
                write_page_checksum=bool(checksum),
                row_group_size=128,
                max_rows_per_page=70,
                write_batch_size=35,
                store_schema=False,
                **options,
            )


def write_others(table: pa.Table) -> None:
    for version, codec in [("v1", "snappy"), ("v2", "uncompressed")]:
        out = FILES / f"duckdb-{version}-{codec}.parquet"
        duckdb.from_arrow(table).query(
            "t", f"COPY t TO '{out}' (PARQUET_VERSION {version}, COMPRESSION {codec})"
        )
    pl.DataFrame(table).write_parquet(FILES / "polars-zstd.parquet")
    pl.DataFrame(table).write_parquet(FILES / "polars-lz4.parquet", compression="lz4")


def write_spark(spark: SparkSession) -> None:
    frame = spark.read.parquet(str(FILES / "polars-zstd.parquet")).coalesce(1)
    for version, codec in [("v1", "lz4"), ("v2", "zstd")]:
        out = SCRATCH / version
        frame.write.option("parquet.writer.version", version).parquet(str(out), compression=codec)
        shutil.copy(next(out.glob("*.parquet")), FILES / f"spark-{version}-{codec}-crc.parquet")


def write_tables(spark: SparkSession) -> None:
    select = "SELECT id % 7 AS k, id, CAST(id % 2 AS DECIMAL(20, 1)) AS p FROM range(0, 60, 1, 1)"
    delta = f"delta.`{SCRATCH}/db/delta`"
    spark.sql(
        f"CREATE TABLE {delta} USING delta PARTITIONED BY (p) TBLPROPERTIES"
        f" ('delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '2') AS {select}"
    )
    for row in (3, 4, 5):
        spark.sql(f"DELETE FROM {delta} WHERE id = {row}")
    for version in (2, 3):
        name = f"ice.db.iceberg{version}"
        spark.sql(
            f"CREATE TABLE {name} USING iceberg PARTITIONED BY (p) TBLPROPERTIES"
            f" ('format-version' = '{version}', 'write.delete.mode' = 'merge-on-read',"
            f" 'write.avro.compression-codec' = 'uncompressed') AS {select}"
        )
        spark.sql(f"DELETE FROM {name} WHERE id IN (3, 4, 5)")
    # Only what a read of the newest version needs is kept.
    unread = ["*.crc", "v1.metadata.json", "*0[012].json", "_staged_commits", "version-hint.text"]
    shutil.copytree(SCRATCH / "db", TABLES, ignore=shutil.ignore_patterns(*unread))


def main() -> None:
    for folder in (FILES, TABLES):
        shutil.rmtree(folder, ignore_errors=True)
    FILES.mkdir()
    write_pyarrow(rows())
    write_others(rows())
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings: dict[str, Any] = {
        "spark.driver.extraClassPath": f"{sys.argv[1]}/*",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": str(SCRATCH),
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": str(SCRATCH),
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    SCRATCH.mkdir()
    with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        write_spark(spark)
        write_tables(spark)
    shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()

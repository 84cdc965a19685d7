"""Writes the tables of paths.py: TPC-H, and seeded rows in many types and layouts.

Usage: layouts.py FOLDER TABLE...
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from tables import hex_ids, scramble

SEED = 1_414_213_562
ROWS, FILES, ACCOUNTS = 12_000_000, 4, 4_000_000
HUGE_ROWS, SMALL_ROWS = 48_000_000, 10_000

Ranks = npt.NDArray[np.int64]


def skewed(rng: np.random.Generator, rows: int, keys: int) -> Ranks:
    """Draws ranks below keys from a power law with a long tail: the first has keys^-1/4 of rows."""
    return (rng.random(rows) ** 4 * keys).astype(np.int64)


def account_ids(ranks: Ranks) -> Ranks:
    return ranks * 48_271 % 2_147_483_647


def label(pattern: str, *numbers: Ranks) -> pa.Array:
    text = pl.select(pl.format(pattern, *map(pl.Series, numbers))).to_series()
    return text.to_arrow().cast(pa.string())


def clicks(number: int, rows: int) -> pa.Table:
    """Makes the rows of one file. They are in the order of seq and of day."""
    rng = np.random.default_rng([SEED, number])
    seq = np.arange(rows) + number * rows
    return pa.table(
        {
            "seq": seq,
            "day": label("2026-{}", 1000 + seq // 100_000),
            "account": account_ids(skewed(rng, rows, ACCOUNTS)),
            "email": label("user{}@example.org", account_ids(skewed(rng, rows, 6_000_000))),
            "city": label("city {}", skewed(rng, rows, 3_000)),
        }
    )


def decimals(unscaled: Ranks, precision: int, scale: int) -> pa.Array:
    return pa.array(unscaled).cast(pa.decimal128(38, 0)).view(pa.decimal128(precision, scale))


def typed(number: int, rows: int) -> pa.Table:
    """Makes a file with a column of each type, of as many keys as it has room for."""
    rng = np.random.default_rng([SEED, number, 1])
    ranks = skewed(rng, rows, ACCOUNTS)
    ids, words = account_ids(ranks), scramble(ranks.astype(np.uint64))
    raw = pa.py_buffer(np.stack([words, scramble(~words)], axis=1))
    sixteen = pa.Array.from_buffers(pa.binary(16), rows, [None, raw])
    luck = rng.random(rows)
    return pa.table(
        {
            "c_boolean": ranks < 1000,
            "c_tinyint": skewed(rng, rows, 128).astype(np.int8),
            "c_smallint": skewed(rng, rows, 32_000).astype(np.int16),
            "c_int": ids.astype(np.int32),
            "c_uint64": words,
            "c_float": (ranks / 4).astype(np.float32),
            "c_double": ids / 8,
            "c_decimal9": decimals(ranks, 9, 2),
            "c_decimal18": decimals(ids, 18, 4),
            "c_decimal38": decimals(ids * 1_000_003, 38, 10),
            "c_date": pa.array(skewed(rng, rows, 20_000).astype(np.int32), pa.date32()),
            "c_timestamp": pa.array(ids * 1000 + 1_700_000_000_000_000, pa.timestamp("us", "UTC")),
            "c_nanos": pa.array(ids * 1000 + 1_700_000_000_000_000_000, pa.timestamp("ns")),
            "c_code": label("{}", ranks),
            "c_url": label("https://shop.example.org/catalogue/{}/item?id={}", ranks % 97, ids),
            "c_binary": sixteen.cast(pa.binary()),
            "c_uuid": pa.ExtensionArray.from_storage(pa.uuid(), sixteen),
            "c_struct": pa.StructArray.from_arrays([ids], ["id"], mask=pa.array(luck < 0.1)),
            "c_half": pa.array(ids, mask=luck < 0.5),
            "c_sparse": pc.if_else(luck < 0.95, None, hex_ids(words)),
        }
    )


def write_files(
    out: Path, make: Callable[[int, int], pa.Table] = clicks, rows: int = ROWS, **options: Any
) -> None:
    for i in range(FILES):
        pq.write_table(make(i, rows // FILES), out / f"part-{i}.parquet", **options)


def write_one_group(out: Path, rows: int) -> None:
    table = clicks(0, rows)
    pq.write_table(table, out / "all.parquet", row_group_size=rows)


def write_partitions(out: Path) -> None:
    rows = ROWS // 2000
    table = clicks(0, ROWS).drop_columns("day")
    for i in range(2000):
        (folder := out / f"hour={i // 4}").mkdir(exist_ok=True)
        pq.write_table(table.slice(i * rows, rows), folder / f"part-{i}.parquet")


def write_accounts(out: Path) -> None:
    """Writes the other side of a join with the clicks, with its key in several types."""
    ids = account_ids(np.random.default_rng(SEED).permutation(ACCOUNTS))
    columns = {"id": ids, "id_text": label("{}", ids), "id_decimal": decimals(ids, 20, 0)}
    pl.DataFrame(pa.table(columns)).write_parquet(out / "accounts.parquet")


def write_tpch(out: Path, table: str) -> None:
    tool = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([tool, "parquet", "-s10", f"--tables={table}", f"-o{out}"], check=True)


@cache
def spark() -> Any:
    """Starts Spark with the Delta and Iceberg libraries of testdata/e2e/storage/install."""
    from pyspark.sql import SparkSession

    sys.path.append(str(Path(__file__).parent.parent / "e2e/storage"))
    from servers import TOOLS

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings: dict[str, Any] = {
        "spark.driver.extraClassPath": f"{TOOLS}/spark/*",
        "spark.driver.memory": "3g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": FILES,
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": str(Path(sys.argv[1]).resolve()),
    }
    session = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    return session


def source(out: Path) -> str:
    return f"parquet.`{table(out.parent, 'snappy')}`"


def write_spark_v2(out: Path) -> None:
    """Writes parquet-java's version 2 pages, which have delta encodings, and INT96 timestamps."""
    rows = spark().sql(f"SELECT *, timestamp_millis(account) AS seen FROM {source(out)}")
    rows.write.option("parquet.writer.version", "v2").parquet(str(out), mode="overwrite")


def write_managed(out: Path, kind: str, properties: str, deleted: str = "") -> None:
    name = f"delta.`{out}`" if kind == "delta" else f"ice.{out.name}"
    rows = f"SELECT * FROM {source(out)}"
    spark().sql(f"CREATE TABLE {name} USING {kind} TBLPROPERTIES ({properties}) AS {rows}")
    if deleted:
        spark().sql(f"DELETE FROM {name} WHERE {deleted}")


SCATTERED = "pmod(hash(seq), 20) = 0"
DELTAS = {"account": "DELTA_BINARY_PACKED", "email": "DELTA_BYTE_ARRAY"}
TABLES: dict[str, Callable[[Path], None]] = {
    **{t: partial(write_tpch, table=t) for t in ("lineitem", "orders", "customer", "partsupp")},
    **{c: partial(write_files, compression=c) for c in ("snappy", "none", "lz4", "zstd")},
    # pyarrow's default levels for these take many minutes.
    "gzip": partial(write_files, compression="gzip", compression_level=5),
    "brotli": partial(write_files, compression="brotli", compression_level=4),
    "types": partial(write_files, make=typed),
    "deltas": partial(
        write_files,
        use_dictionary=False,
        column_encoding=DELTAS | {"city": "DELTA_LENGTH_BYTE_ARRAY", "seq": "BYTE_STREAM_SPLIT"},
    ),
    "spark_v2": write_spark_v2,
    "one_group": partial(write_one_group, rows=HUGE_ROWS),
    "tiny_pages": partial(write_files, max_rows_per_page=100),
    "tiny_groups": partial(write_files, row_group_size=2_000),
    "partitions": write_partitions,
    "small": partial(write_one_group, rows=SMALL_ROWS),
    "accounts": write_accounts,
    "delta_vectors": partial(
        write_managed,
        kind="delta",
        properties="'delta.enableDeletionVectors' = 'true'",
        deleted=SCATTERED,
    ),
    "iceberg_plain": partial(write_managed, kind="iceberg", properties="'format-version' = '2'"),
    "iceberg_deletes": partial(
        write_managed,
        kind="iceberg",
        properties="'format-version' = '2', 'write.delete.mode' = 'merge-on-read'",
        deleted=SCATTERED,
    ),
}


def table(folder: Path, name: str) -> Path:
    """Returns a table's folder, writing it first if need be. Iceberg's cannot be moved."""
    out, stamp = folder / name, folder / f"{name}.done"
    if not stamp.exists():
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        TABLES[name](out)
        stamp.touch()
    return out


if __name__ == "__main__":
    for name in sys.argv[2:]:
        table(Path(sys.argv[1]).resolve(), name)

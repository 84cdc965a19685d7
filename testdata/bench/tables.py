"""Writes a benchmark table: one seeded set of rows, through a writer and a codec.

Usage: tables.py CACHE ROWS WRITER CODEC
"""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import numpy.typing as npt
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

FILES = 10
SEED = 20270102

Words = npt.NDArray[np.uint64]


def zipf(rng: np.random.Generator, rows: int, keys: int) -> Words:
    """Draws ranks from 1 to keys, each about as likely as 1/rank."""
    ranks: Words = np.exp(rng.random(rows) * np.log(keys + 1)).astype(np.uint64)
    return ranks


def scramble(words: Words) -> Words:
    """Maps words one to one onto words that look random."""
    words = words * np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(32)
    words *= np.uint64(0xD6E8FEB86659FD93)
    words ^= words >> np.uint64(32)
    return words


def hex_ids(ranks: Words) -> pa.Array:
    """Gives each rank its own 32 hexadecimal digits."""
    raw = np.stack([scramble(ranks), scramble(~ranks)], axis=1).tobytes()
    offsets = np.arange(len(ranks) + 1, dtype=np.int32) * 32
    return pa.StringArray.from_buffers(
        len(ranks), pa.py_buffer(offsets), pa.py_buffer(raw.hex().encode())
    )


def part(number: int, rows: int) -> pa.Table:
    """Makes the rows of one file."""
    rng = np.random.default_rng([SEED, number])
    countries = pa.array([f"country-{i:03}" for i in range(201)])
    luck = rng.random(rows)
    users = (zipf(rng, rows, 20_000_000) * np.uint64(7919) % np.uint64(20_000_003)).astype(np.int64)
    users[luck < 0.12] = 0
    sessions = pl.Series(hex_ids(zipf(rng, rows, 30_000_000)))
    return pa.table(
        {
            "order_id": rng.permutation(rows) + number * rows,
            "country": countries.take(zipf(rng, rows, 200)),
            "merchant_id": zipf(rng, rows, 50_000).astype(np.int32),
            "user_id": pa.array(users, mask=luck > 0.92),
            "session_id": sessions.set(pl.Series(rng.random(rows) < 0.05), "unknown")
            .to_arrow()
            .cast(pa.string()),
        }
    )


def write_pyarrow(rows: int, codec: str, out: Path) -> None:
    for i in range(FILES):
        pq.write_table(part(i, rows // FILES), out / f"part-{i}.parquet", compression=codec)


def write_duckdb(rows: int, codec: str, out: Path) -> None:
    for i in range(FILES):
        relation = duckdb.from_arrow(part(i, rows // FILES))
        relation.write_parquet(str(out / f"part-{i}.parquet"), compression=codec)


def write_polars(rows: int, codec: str, out: Path) -> None:
    for i in range(FILES):
        frame = pl.DataFrame(part(i, rows // FILES))
        frame.write_parquet(out / f"part-{i}.parquet", compression=codec)  # type: ignore[arg-type]


def write_spark(rows: int, codec: str, out: Path) -> None:
    from pyspark.sql import SparkSession

    source = table(out.parent.parent, rows, "pyarrow", "snappy")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master("local[*]").config("spark.driver.memory", "3g")
    spark = builder.config("spark.ui.enabled", "false").getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark.read.parquet(str(source)).write.parquet(str(out), mode="overwrite", compression=codec)
    spark.stop()


WRITERS: dict[str, Callable[[int, str, Path], None]] = {
    "pyarrow": write_pyarrow,
    "duckdb": write_duckdb,
    "polars": write_polars,
    "spark": write_spark,
}


def table(cache: Path, rows: int, writer: str, codec: str) -> Path:
    """Returns the table's folder, writing it first if the cache lacks it."""
    folder = cache / str(rows) / f"{writer}-{codec}"
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        WRITERS[writer](rows, codec, partial)
        partial.rename(folder)
    return folder


if __name__ == "__main__":
    table(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4])

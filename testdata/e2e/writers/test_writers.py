"""Every scalar type, as each writer stores it, against counts of the values written."""

import datetime as dt
import json
import os
import random
import subprocess
import uuid
from collections import Counter
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 3000
TIMES = ["1970-01-01 00:00:00", "1969-12-31 23:59:59.999", "2026-12-31 12:00:00.5"]
FLOATS = ["0.0", "-1.5", "NaN", "Infinity", "1024.0"]


def integers(bits, signed):
    low = -(1 << bits - 1) if signed else 0
    return [str(n) for n in (low, low + (1 << bits) - 1, 1, 100)]


# Each column's type, the texts that auron should print, and how to make a value of one.
COLUMNS = {
    "boolean": (pa.bool_(), ["true", "false"], lambda text: text == "true"),
    **{
        f"{prefix}{bits}": (pa.type_for_alias(f"{prefix}{bits}"), integers(bits, signed), int)
        for prefix, signed in (("int", True), ("uint", False))
        for bits in (8, 16, 32, 64)
    },
    "float": (pa.float32(), FLOATS, float),
    "double": (pa.float64(), [*FLOATS, "0.1"], float),
    "decimal9": (pa.decimal128(9, 2), ["-1.28", "0.00", "9999999.99"], Decimal),
    "decimal18": (pa.decimal128(18, 0), ["-999999999999999999", "128"], Decimal),
    "decimal38": (pa.decimal128(38, 3), ["-0.129", "0.000", "1" * 35 + ".001"], Decimal),
    "date": (pa.date32(), ["0001-01-01", "1969-12-31", "9999-12-31"], dt.date.fromisoformat),
    "millis": (pa.timestamp("ms"), TIMES, dt.datetime.fromisoformat),
    "micros": (pa.timestamp("us", "UTC"), TIMES, dt.datetime.fromisoformat),
    "nanos": (pa.timestamp("ns"), TIMES, dt.datetime.fromisoformat),
    "time": (pa.time64("us"), ["00:00:00", "23:59:59.25"], dt.time.fromisoformat),
    "string": (pa.string(), ["", "天地", *("k" * n for n in range(1, 90))], str),
    "binary": (pa.binary(), ["0x", "0x00ff", "0xff"], lambda text: bytes.fromhex(text[2:])),
    "fixed": (pa.binary(2), ["0x0000", "0x80ff"], lambda text: bytes.fromhex(text[2:])),
}
rng = random.Random(1)
TEXTS = {
    name: [None if rng.random() < 0.1 else rng.choice(texts) for _ in range(ROWS)]
    for name, (_, texts, _) in COLUMNS.items()
}
TABLE = pa.table(
    {
        name: pa.array([None if text is None else make(text) for text in TEXTS[name]], kind)
        for name, (kind, _, make) in COLUMNS.items()
    }
)


def skew(path, keys, *flags):
    command = [os.environ["AURON"], "skew", str(path), "--format=json", "--top=100000", *flags]
    return json.loads(subprocess.check_output(command + [f"--key={key}" for key in keys]))


def groups(key):
    return {tuple(group["value"]): group["rows"]["estimate"] for group in key["top"]}


def check(path, names=tuple(COLUMNS)):
    keys = [*names, ",".join(names[-3:])]
    for key, found in zip(keys, skew(path, keys)["keys"], strict=True):
        columns = [TEXTS[name] for name in key.split(",")]
        assert groups(found) == Counter(zip(*columns, strict=True)), key
    # A sample leaps from page to page, and must meet only values that are there.
    for key, found in zip(keys, skew(path, keys, "--sample=30%")["keys"], strict=True):
        exact = Counter(zip(*(TEXTS[name] for name in key.split(",")), strict=True))
        for group in found["top"]:
            assert group["rows"]["low"] <= exact[tuple(group["value"])] <= group["rows"]["high"], (
                key
            )
    # Each type's statistics must prune no row that passes.
    for name in names:
        text = COLUMNS[name][1][1]
        if name not in ("binary", "fixed"):
            report = skew(path, [name], f"--where=`{name}` = '{text}'")
            assert report["table"]["rows"]["estimate"] == TEXTS[name].count(text), name


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_pyarrow(tmp_path, codec, version):
    pq.write_table(
        TABLE,
        tmp_path / "t.parquet",
        compression=codec,
        data_page_version=version,
        row_group_size=1400,
        data_page_size=300,
        write_batch_size=100,
        dictionary_pagesize_limit=200,
        write_page_checksum=True,
        store_decimal_as_integer=version == "2.0",
        use_deprecated_int96_timestamps=codec == "gzip",
    )
    check(tmp_path)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("PLAIN", list(COLUMNS)),
        ("RLE", ["boolean"]),
        ("DELTA_BINARY_PACKED", ["int8", "int32", "uint32", "int64", "uint64", "date", "millis"]),
        ("DELTA_LENGTH_BYTE_ARRAY", ["string", "binary"]),
        ("DELTA_BYTE_ARRAY", ["string", "binary", "fixed", "decimal38"]),
        ("BYTE_STREAM_SPLIT", ["float", "double", "int32", "int64", "fixed", "decimal9"]),
    ],
)
def test_pyarrow_encodings(tmp_path, encoding, names):
    path = tmp_path / "t.parquet"
    pq.write_table(TABLE.select(names), path, use_dictionary=False, column_encoding=encoding)
    check(path, names)


@pytest.mark.parametrize(
    "options", ["PARQUET_VERSION v1", "PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 0, CODEC lz4"]
)
def test_duckdb(tmp_path, options):
    db = duckdb.connect()
    db.register("t", TABLE)
    db.execute(f"COPY t TO '{tmp_path}/t.parquet' ({options})")
    check(tmp_path / "t.parquet")
    value = str(uuid.UUID(int=(1 << 127) + 5))
    db.execute(f"COPY (SELECT '{value}'::UUID u) TO '{tmp_path}/u.parquet' ({options})")
    assert groups(skew(tmp_path / "u.parquet", ["u"])["keys"][0]) == {(value,): 1}


def test_polars(tmp_path):
    pl.DataFrame(TABLE).write_parquet(tmp_path / "t.parquet", row_group_size=700)
    check(tmp_path)


def test_spark(tmp_path):
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    spark = builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()
    names = [name for name in COLUMNS if name not in ("nanos", "time")]
    pq.write_table(TABLE.select(names), tmp_path / "source.parquet")
    frame = spark.read.parquet(str(tmp_path / "source.parquet"))
    frame.write.option("parquet.writer.version", "v2").parquet(str(tmp_path / "v2"))
    # What Hive and Spark 2 write: byte decimals, the Julian calendar and Hadoop's LZ4.
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", "true")
    spark.conf.set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY")
    frame.write.parquet(str(tmp_path / "legacy"), compression="lz4")
    spark.sql("SELECT 'a' COLLATE UTF8_LCASE k").write.parquet(str(tmp_path / "collated"))
    spark.stop()
    check(tmp_path / "v2", names)
    check(tmp_path / "legacy", names)
    command = [os.environ["AURON"], "skew", "--key=k", str(tmp_path / "collated")]
    assert "collation UTF8_LCASE" in subprocess.run(command, capture_output=True, text=True).stderr


@pytest.mark.parametrize("codec", ["none", "snappy", "zstd", "gzip"])
@pytest.mark.parametrize("dictionary", [False, True])
def test_record_size_from_the_start_of_large_pages(tmp_path, codec, dictionary):
    texts = [rng.randbytes(rng.randrange(60)).hex() for _ in range(20_000)]
    table = pa.table({"k": range(len(texts)), "text": texts})
    pq.write_table(table, tmp_path / "t.parquet", compression=codec, use_dictionary=dictionary)
    want = 4 + 8 + 2 * 8 + sum(-len(text) % 8 + len(text) for text in texts) / len(texts)
    assert skew(tmp_path, ["k"])["keys"][0]["record_bytes"] == pytest.approx(want, rel=0.03)


def test_only_the_encrypted_column_is_refused(tmp_path):
    from pyarrow.parquet import encryption

    class Kms(encryption.KmsClient):
        def wrap_key(self, key, _):
            return key.hex()

    config = encryption.EncryptionConfiguration(
        "footer", column_keys={"column": ["string"]}, plaintext_footer=True, double_wrapping=False
    )
    properties = encryption.CryptoFactory(lambda _: Kms()).file_encryption_properties(
        encryption.KmsConnectionConfig(), config
    )
    pq.write_table(TABLE, tmp_path / "t.parquet", encryption_properties=properties)
    check(tmp_path, ["int32"])
    command = [os.environ["AURON"], "skew", "--key=string", str(tmp_path)]
    stderr = subprocess.run(command, capture_output=True, text=True).stderr
    assert "column string: the column is encrypted" in stderr

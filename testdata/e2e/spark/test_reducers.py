"""What auron says each reducer gets is what Spark sends it."""

import datetime as dt
import functools
from collections import Counter
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from measure import PLAIN, run, tokens, write
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

PARTITIONS = 13
TEXTS = ["", " ", "a", "ab", "abc", "abcd", "abcde", "天地", "é", "\x00", "x" * 100, "🙂"]
FLOATS = [0.0, -0.0, float("nan"), float("inf"), -float("inf"), 1.5, -2.25, 1e-40, 3e38, 0.1]
TIMES = [dt.datetime(1960 + 7 * i, 1 + i, 2, i, 4, 5, 1000 * i) for i in range(12)]


def integers(bits, signed=True):
    low = -(2 ** (bits - 1)) if signed else 0
    return [low, low + 2**bits - 1, *range(100)] + ([-1, -77] if signed else [])


def decimals(precision, scale):
    digits = [0, 1, -1, 127, 128, -128, -129, 32768, 10**precision - 1, 1 - 10**precision]
    return [Decimal(f"{n}e-{scale}") for n in digits], pa.decimal128(precision, scale)


TYPES = {
    "bool": ([True, False], pa.bool_()),
    **{f"i{n}": (integers(n), f"int{n}") for n in (8, 16, 32, 64)},
    **{f"u{n}": (integers(n, signed=False), f"uint{n}") for n in (8, 16, 32, 64)},
    "f32": (FLOATS, pa.float32()),
    "f64": (FLOATS, pa.float64()),
    "d9": decimals(9, 2),
    "d18": decimals(18, 4),
    "d19": decimals(19, 0),
    "d38": decimals(38, 10),
    "day": ([t.date() for t in TIMES], pa.date32()),
    "millis": (TIMES, pa.timestamp("ms", "UTC")),
    "micros": (TIMES, pa.timestamp("us", "UTC")),
    "ntz": (TIMES, pa.timestamp("us")),
    "text": (TEXTS, pa.string()),
    "bin": ([t.encode() for t in TEXTS] + [b"\xff\x80\x81"], pa.binary()),
    "fixed": ([bytes([i, 255 - i, 7]) for i in range(40)], pa.binary(3)),
}
FOLDER_COLUMNS = ["n", "big", "on", "at", "name", "ratio"]
FOLDERS = [
    "n=007/big=5000000000/on=2026-01-02/at=2026-01-02 03%3A04%3A05/name=a%2Fb/ratio=1.5",
    "n=-3/big=1/on=1999-12-31/at=1999-12-31 00%3A00%3A00/name=天/ratio=2",
    "/".join(f"{c}=__HIVE_DEFAULT_PARTITION__" for c in FOLDER_COLUMNS),
]
COMPOSITES = ["i32,text", "text,i32", "d38,f64,day", "bool,bin,i64,ntz", "name,i16,on"]


def pick(rng, values, kind, rows):
    values = [*values, None]
    return pa.array([values[i] for i in rng.integers(len(values), size=rows)], kind)


def assert_reducers(spark, auron, table, keys):
    frame = spark.read.parquet(str(table))
    parts = [
        frame.repartition(PARTITIONS, *key.split(",")).select(F.lit(key), F.spark_partition_id())
        for key in keys
    ]
    got = Counter(map(tuple, functools.reduce(DataFrame.union, parts).collect()))
    report = auron.json("skew", table, "--partitions", PARTITIONS, *(f"--key={k}" for k in keys))
    assert {key: r["shuffle"]["rows"] for key, r in zip(keys, report["keys"], strict=True)} == {
        key: [got[key, i] for i in range(PARTITIONS)] for key in keys
    }


def test_every_key_type(spark, conf, auron, tmp_path):
    rng = np.random.default_rng(1)
    for i, folder in enumerate(FOLDERS):
        columns = {name: pick(rng, *TYPES[name], 300 + 50 * i) for name in TYPES}
        columns["s"] = pa.StructArray.from_arrays([columns["i64"]], ["f"])
        write(tmp_path / folder, columns)
    with conf(PLAIN):
        assert_reducers(spark, auron, tmp_path, [*TYPES, "s.f", *FOLDER_COLUMNS, *COMPOSITES])


def test_sparks_own_files(spark, conf, auron, tmp_path):
    """They have INT96 timestamps and decimals as integers, and here too many keys to list."""
    spark.range(0, 70_000, 1, 1).selectExpr(
        "timestamp_micros(id * 999999937) AS at", "CAST(id / 100 AS decimal(9,2)) AS amount"
    ).write.parquet(str(tmp_path / "t"))
    with conf(PLAIN):
        assert_reducers(spark, auron, tmp_path / "t", ["at", "amount,at"])


ROWS = 40_000


def lists(rng, values, longest):
    """Cuts values into ROWS lists, a tenth of them NULL."""
    null = rng.random(ROWS) < 0.1
    ends = np.cumsum(rng.integers(longest + 1, size=ROWS) * ~null)
    offsets = pa.array([0, *ends], pa.int32())
    return pa.ListArray.from_arrays(offsets, values(int(ends[-1])), mask=pa.array(null))


def words(rng, rows, distinct, length):
    return tokens(rng, distinct, length).take(rng.integers(distinct, size=rows))


def maps(rng):
    sizes = rng.integers(5, size=ROWS)
    items = [[(f"key{i}", "v" * int(n * i)) for i in range(n)] for n in sizes]
    return pa.array(items, pa.map_(pa.string(), pa.string()))


def structs(rng, rows):
    fields = [pa.array(rng.integers(1000, size=rows)), words(rng, rows, 50, 12)]
    return pa.StructArray.from_arrays(fields, ["a", "b"], mask=pa.array(rng.random(rows) < 0.2))


SHAPES = {
    "ids": lambda r: [np.arange(ROWS)],
    "random numbers": lambda r: [r.random(ROWS) for _ in range(6)],
    "70 small numbers": lambda r: [r.integers(10, size=ROWS, dtype=np.int32) for _ in range(70)],
    "random strings": lambda r: [tokens(r, ROWS, 32), tokens(r, ROWS, 100)],
    "few strings": lambda r: [words(r, ROWS, 10, 20), words(r, ROWS, 3, 200)],
    "large dictionary": lambda r: [words(r, ROWS, 2000, 100)],
    "constant": lambda r: [words(r, ROWS, 1, 1000)],
    "orders": lambda r: [
        np.arange(ROWS),
        r.integers(50_000, size=ROWS),
        words(r, ROWS, 12, 2),
        words(r, ROWS, 5, 10),
        pa.array([f"user{i}@example.com" for i in r.integers(10**6, size=ROWS)]),
        pa.array(np.arange(ROWS) * 999_983, pa.timestamp("us", "UTC")),
    ],
    "sparse": lambda r: [pick(r, ["y" * 300, *[None] * 30], pa.string(), ROWS)] * 3,
    "wide decimals": lambda r: [pick(r, *decimals(38, 10), ROWS), pick(r, *decimals(9, 2), ROWS)],
    "arrays": lambda r: [
        lists(r, lambda n: pa.array(r.integers(99, size=n), pa.int32()), 20),
        lists(r, lambda n: words(r, n, 100, 10), 6),
        lists(r, lambda n: pick(r, *decimals(38, 10), n), 3),
    ],
    "structs": lambda r: [structs(r, ROWS), lists(r, lambda n: structs(r, n), 4)],
    "nested arrays": lambda r: [lists(r, lambda n: pa.array([[1, 2], [], [3] * 9] * n)[:n], 4)],
    "maps": lambda r: [maps(r)],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_bytes(spark, conf, auron, tmp_path, shape):
    rng = np.random.default_rng(2)
    k = np.where(rng.random(ROWS) < 0.5, 7, rng.integers(10**6, size=ROWS))
    columns = {f"c{i}": values for i, values in enumerate(SHAPES[shape](rng))}
    table = write(tmp_path / "t", {"k": k, **columns}, files=2)
    other = write(tmp_path / "other", {"k": [7]})
    report = auron.json("join", table, other, "--on=k", "--partitions=4")
    with conf(PLAIN):
        done = run(spark, spark.read.parquet(str(table)).repartition(4, "k"))

    # Spark's "data size" leaves out the four bytes of length before each row.
    data_size = done.plan.metrics().apply("dataSize").value()
    predicted = ROWS * (report["left"]["keys"][0]["record_bytes"] - 4)
    aqe = report["aqe"]
    compressed, heaviest = aqe["compressed_bytes"], done.stages[0][aqe["partition"]]
    ratios = {name: round(size / heaviest.compressed, 2) for name, size in compressed.items()}
    print(f"{shape}: data size {predicted / data_size:.3f}, compressed {ratios}")
    assert predicted == pytest.approx(data_size, rel=0.1)
    assert compressed["low"] <= heaviest.compressed <= compressed["high"]

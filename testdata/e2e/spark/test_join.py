"""A join's shuffle and output are as auron predicts, whatever the key types."""

import datetime as dt
import itertools
from collections import Counter
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from measure import PLAIN, run, write
from test_reducers import decimals, pick

PARTITIONS = 5
HOWS = ["inner", "left", "right", "full", "semi", "anti"]
NUMBERS = (
    "7|007| 7|7 |+7|-7|\t7\n|7.9|7.|.5|-.5|.|+|1e2|1E2|7d|7F|0x10|0x1p3|1_0|1,0||  |u1|- 7|7 7"
    "|\u0667|127|128|2147483648|9223372036854775807|9223372036854775808|16777217|0.1|-0|1e999"
    "|NaN|nan|-NaN|inf|-Inf|+Infinity|infinity|t|TRUE| yes |n|0|1|no|on"
)
INSTANTS = (
    "2026-01-02|2026-1-2| 2026-01-02 |2026-01-02T03:04:05|2026-01-02 03:04:05|2026-01|2026"
    "|2026-01-02 03|2026-01-02 3:4|2026-01-02 03:04:05.5|2026-01-02 03:04:05.1234567|+2026-01-02"
    "|2026-01-02 04:04:05+01:00|2026-01-02T03:04:05Z|2026-01-02 03:04:05 UTC|2026-01-02 junk"
    "|2026-01-02 04:04:05 Europe/Paris|2026-01-02 01:34:05-0130|2026-01-02 24:00:00|2026-01-02T"
    "|2026-02-30|2026-13-01|20260102|26-01-02|2026/01/02|2026-01-02x|0001-01-01||x"
)
TIMES = [dt.datetime(2026, 1, 2), dt.datetime(2026, 1, 2, 3, 4, 5), dt.datetime(1970, 1, 1)]
COLUMNS = {
    "text": (NUMBERS.split("|"), pa.string()),
    "clean": (["7", "007", " 8", "-7", "1"], pa.string()),
    "moment": (INSTANTS.split("|"), pa.string()),
    "bin": ([b"7", b"u1", b""], pa.binary()),
    "bool": ([True, False], pa.bool_()),
    "i8": ([0, 1, 7, -7, 127], pa.int8()),
    "i32": ([0, 1, 7, 8, -7, 100, 16777216, 16777217], pa.int32()),
    "i64": ([0, 1, 7, -7, 128, 2**31, 2**63 - 1], pa.int64()),
    "f32": ([0.0, -0.0, 7, 0.1, 16777216, float("nan"), float("inf")], pa.float32()),
    "f64": ([0.0, -0.0, 7, 0.1, 7.9, 100, float("nan"), -float("inf")], pa.float64()),
    "d9": ([Decimal(n) for n in ("7", "0.1", "-7", "0", "7.9")], pa.decimal128(9, 2)),
    "d38": ([*decimals(38, 0)[0], Decimal(7), Decimal(8)], pa.decimal128(38, 0)),
    "day": ([t.date() for t in TIMES], pa.date32()),
    "ts": (TIMES, pa.timestamp("us", "UTC")),
    "ntz": (TIMES, pa.timestamp("us")),
}
CASTS = (
    "i8=i64 i32=f32 i64=f64 f32=f64 i32=d9 i64=d9 d9=d38 d9=f32 day=ts day=ntz ntz=ts clean=i32"
    " text=i8 text=i32 i64=text text=f32 text=f64 text=d9 text=bool text=bin"
    " moment=day moment=ts moment=ntz i32=i64,text=i32"
)


@pytest.fixture(scope="module")
def tables(spark, tmp_path_factory):
    rng, folder = np.random.default_rng(3), tmp_path_factory.mktemp("join")
    for name, rows in (("l", 400), ("r", 300)):
        write(folder / name, {c: pick(rng, *COLUMNS[c], rows) for c in COLUMNS})
        spark.read.parquet(str(folder / name)).createOrReplaceTempView(f"join_{name}")
    return folder / "l", folder / "r"


def condition(report):
    def operand(alias, column, c):
        tried = report["spark_version"] == "4" and c["uncastable"] and c[f"{column}_type"]
        name = f"{alias}.{c[column]}"
        return f"try_cast({name} AS {c['type']})" if tried == "string" else name

    equals = "<=>" if report["null_safe"] else "="
    pairs = (f"{operand('l', 'left', c)} {equals} {operand('r', 'right', c)}" for c in report["on"])
    return " AND ".join(pairs)


def check(spark, conf, auron, version, tables, cases):
    """Runs the joins as one job, in whose last stage each has its own run of tasks."""
    common = ["join", *tables, "--partitions", PARTITIONS, "--spark-version", version]
    reports = [auron.json(*common, *flags) for flags in cases]
    query = " UNION ALL ".join(
        f"SELECT {i} FROM join_l l {r['how']} JOIN join_r r ON {condition(r)}"
        for i, r in enumerate(reports)
    )
    settings = {"spark.sql.shuffle.partitions": PARTITIONS, "spark.sql.codegen.wholeStage": False}
    with conf(PLAIN | settings):
        counts, output = spark.sql(f"SELECT i, count(*) FROM ({query}) t(i) GROUP BY i"), Counter()
        tasks = run(spark, counts, lambda: output.update(dict(counts.collect()))).stages[0]
    predicted, got = {}, {}
    for i, (flags, r) in enumerate(zip(cases, reports, strict=True)):
        loads = np.add(r["shuffle"]["left"]["rows"], r["shuffle"]["right"]["rows"]).tolist()
        predicted[flags] = (r["output_rows"]["low"], r["output_rows"]["high"], loads)
        got[flags] = (output[i], output[i], [t.rows for t in tasks[i * PARTITIONS :][:PARTITIONS]])
    assert {f: p for f, p in predicted.items() if p != got[f]} == {
        f: g for f, g in got.items() if g != predicted[f]
    }


def test_join_types(spark, conf, auron, spark_version, tables):
    ons = ["--on=i32", "--on=f64,clean", "--on=d38<=>d38,bin<=>bin"]
    cases = [(on, f"--how={how}") for on, how in itertools.product(ons, HOWS)]
    cases += [(f"--on={c}", "--null-safe") for c in ("i64", "text", "f32", "day", "ntz", "bool")]
    check(spark, conf, auron, spark_version, tables, cases)


def test_casts(spark, conf, auron, spark_version, tables):
    cases = [(f"--on={on}",) for on in CASTS.split()] + [("--on=text=i32", "--null-safe")]
    if spark_version == "3.5":
        cases.append(("--on=bool=i32",))
    check(spark, conf, auron, spark_version, tables, cases)


def test_uncastable_keys_fail_only_spark_4(spark, auron, spark_version, tables):
    report = auron.json("join", *tables, "--on=text=i32", "--spark-version", spark_version)
    plain = spark.sql("SELECT count(*) FROM join_l l JOIN join_r r ON l.text = r.i32")
    if spark_version == "4":
        assert report["advice"][0]["action"] == "rewrite"
        with pytest.raises(Exception, match="CAST_INVALID_INPUT"):
            plain.collect()
    else:
        assert plain.first()[0] == report["output_rows"]["estimate"]

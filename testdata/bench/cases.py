"""The paths that paths.py times: what auron runs, and what a peer is asked in its place."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from peers import Question

# In a case, a table is named by its folder, and by s3://lake/FOLDER once it is uploaded.
S3 = "s3://lake/"


@dataclass
class Case:
    name: str
    arguments: list[str]
    # One for each key of the report. With none, there is no peer.
    questions: list[Question] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    # Whether the input is so small that the process's start is most of the time.
    is_small: bool = False
    is_library: bool = False
    prepare: list[str] = field(default_factory=list)  # a command of auron's to run first
    saved: str = ""  # the profile that it writes in place of a report


def skew(name: str, table: str, *keys: str, where: str = "", flags: str = "") -> Case:
    kind = next((k for k in ("delta", "iceberg") if table.startswith(f"{k}_")), "parquet")
    arguments = ["skew", table, *(f"--key={key}" for key in keys), *flags.split()]
    arguments += [f"--where={where}"] if where else []
    questions = [Question(table, key, where, kind) for key in keys]
    return Case(name, arguments, questions, [table], is_small=table == "small")


def join(name: str, left: str, right: str, on: str, flags: str = "") -> Case:
    keys = zip(*(pair.split("=") for pair in on.split(",")), strict=True)
    questions = [Question(t, ",".join(key)) for t, key in zip((left, right), keys, strict=True)]
    arguments = ["join", left, right, f"--on={on}", *flags.split()]
    return Case(name, arguments, questions, [left, right], is_small=left == "small")


def survey(name: str, table: str, *keys: str) -> Case:
    """Leaves it to auron to choose the keys, which are then those that the peer is asked for."""
    case = skew(name, table, *keys)
    case.arguments = ["skew", table]
    return case


def library(name: str, table: str, key: str) -> Case:
    return Case(name, [table, key], [Question(table, key)], [table], is_library=True)


def tpch() -> Iterator[Case]:
    for column in ("orderkey", "partkey", "suppkey", "shipdate", "shipmode", "comment"):
        yield skew(f"tpch/{column}", "lineitem", f"l_{column}")
    yield skew("tpch/price", "lineitem", "l_extendedprice")
    yield skew("tpch/custkey", "orders", "o_custkey")
    yield skew("tpch/clerk", "orders", "o_clerk")
    yield skew("tpch/phone", "customer", "c_phone")


def types() -> Iterator[Case]:
    names = "boolean tinyint smallint int uint64 float double decimal9 decimal18 decimal38"
    for name in f"{names} date timestamp nanos code url binary uuid".split():
        yield skew(f"type/{name}", "types", f"c_{name}")
    yield skew("type/int96", "spark_v2", "seen")
    yield skew("nullable/struct", "types", "c_struct.id")
    yield skew("nullable/half", "types", "c_half")
    yield skew("nullable/sparse", "types", "c_sparse")


def composites() -> Iterator[Case]:
    yield skew("composite/flags", "lineitem", "l_returnflag,l_linestatus")
    yield skew("composite/ints", "lineitem", "l_partkey,l_suppkey")
    yield skew("composite/mixed", "snappy", "city,account")
    yield skew("composite/strings", "snappy", "city,email")
    yield skew("composite/nullable", "types", "c_half,c_date,c_boolean")


def layouts() -> Iterator[Case]:
    columns = {"int": "account", "string": "email", "dictionary": "city"}
    for codec in ("none", "snappy", "zstd", "lz4", "gzip", "brotli"):
        for shape in ("int", "string"):
            yield skew(f"codec/{codec}-{shape}", codec, columns[shape])
    yield skew("codec/gzip-dictionary", "gzip", "city")
    yield skew("encoding/delta-int", "deltas", "account")
    yield skew("encoding/delta-prefix", "deltas", "email")
    yield skew("encoding/delta-length", "deltas", "city")
    yield skew("encoding/byte-split", "deltas", "seq")
    yield skew("encoding/spark-v2-int", "spark_v2", "account")
    yield skew("encoding/spark-v2-string", "spark_v2", "email")
    for table in ("one_group", "tiny_pages", "tiny_groups", "partitions"):
        for shape, column in columns.items():
            yield skew(f"layout/{table.replace('_', '-')}-{shape}", table, column)
    yield skew("layout/runs", "one_group", "day")


def filters() -> Iterator[Case]:
    for name, table, key, where in (
        ("sorted-number", "lineitem", "l_partkey", "l_orderkey BETWEEN 20000000 AND 35000000"),
        ("sorted-string", "snappy", "account", "day >= '2026-1090'"),
        ("sorted-one-group", "one_group", "account", "seq < 5000000"),
        ("partition", "partitions", "account", "hour < 100"),
        ("date", "lineitem", "l_suppkey", "l_shipdate >= DATE '1997-01-01'"),
        ("number", "snappy", "email", "account < 1000000000"),
        ("rare-number", "snappy", "email", "account = 48271000"),
        ("string", "lineitem", "l_suppkey", "l_shipmode = 'AIR'"),
        ("long-string", "snappy", "city", "email >= 'user5'"),
        ("rare-string", "snappy", "account", "email = 'user48271000@example.org'"),
        ("in", "snappy", "city", "account IN (0, 48271, 96542, 144813, 193084, 241355)"),
        ("not-null", "types", "c_date", "c_half IS NOT NULL"),
        ("columns", "lineitem", "l_shipmode", "l_commitdate < l_receiptdate"),
        ("several", "lineitem", "l_partkey", "l_quantity < 24 AND l_returnflag IN ('R', 'A')"),
    ):
        yield skew(f"where/{name}", table, key, where=where)


def commands() -> Iterator[Case]:
    yield skew("exact/int", "snappy", "account", flags="--exact")
    yield skew("exact/string", "snappy", "email", flags="--exact")
    yield skew("exact/even", "lineitem", "l_partkey", flags="--exact")
    yield skew("keys/three", "snappy", "account", "email", "city")
    six = ("orderkey", "custkey", "orderstatus", "orderdate", "orderpriority", "clerk")
    yield skew("keys/six", "orders", *(f"o_{column}" for column in six))
    yield survey("keys/unnamed", "snappy", "seq", "day", "account", "email", "city")
    yield join("join/orders", "lineitem", "orders", "l_orderkey=o_orderkey")
    yield join("join/customer", "orders", "customer", "o_custkey=c_custkey")
    yield join(
        "join/composite", "lineitem", "partsupp", "l_partkey=ps_partkey,l_suppkey=ps_suppkey"
    )
    yield join("join/skewed", "snappy", "accounts", "account=id")
    yield join("join/both-skewed", "snappy", "types", "account=c_half")
    yield join("join/null-safe", "types", "accounts", "c_half=id", "--null-safe")
    yield join("join/cast-text", "snappy", "accounts", "account=id_text")
    yield join("join/cast-decimal", "snappy", "accounts", "account=id_decimal")
    yield library("library/int", "snappy", "account")
    yield library("library/string", "snappy", "email")
    yield library("library/small", "small", "account")


def profiles() -> Iterator[Case]:
    for shape, key in (("int", "account"), ("string", "email")):
        saved = f"{key}.auron"
        save = ["sketch", "snappy", f"--key={key}", "-o", saved]
        yield Case(
            f"profile/save-{shape}", save, [Question("snappy", key)], ["snappy"], saved=saved
        )
        yield Case(
            f"profile/advise-{shape}",
            ["skew", saved],
            [Question("snappy", key)],
            ["snappy"],
            prepare=save,
        )


def stores() -> Iterator[Case]:
    for table in ("delta_vectors", "iceberg_plain", "iceberg_deletes"):
        yield skew(f"table/{table.replace('_', '-')}-int", table, "account")
        yield skew(f"table/{table.replace('_', '-')}-dictionary", table, "city")
    yield skew("s3/int", f"{S3}snappy", "account")
    yield skew("s3/dictionary", f"{S3}snappy", "city")
    yield skew("s3/partitions", f"{S3}partitions", "account")


def small() -> Iterator[Case]:
    yield skew("small/int", "small", "account")
    yield skew("small/string", "small", "email")
    yield skew("small/where", "small", "city,email", where="account > 1000000")
    yield survey("small/unnamed", "small", "seq", "day", "account", "email", "city")
    yield join("small/join", "small", "small", "account=account")
    data = "text json yaml csv html"
    for (
        name
    ) in f"{data} sql pyspark scala spark-conf hive starrocks doris maxcompute databricks".split():
        # The scale makes the table skewed, so that there is a remedy to write.
        arguments = ["join", "small", "small", "--on=account=seq", "--scale=1e6"]
        yield Case(f"format/{name}", [*arguments, f"--format={name}"], [], ["small"], is_small=True)


CASES = [
    case
    for group in (tpch, types, composites, layouts, filters, commands, profiles, stores, small)
    for case in group()
]

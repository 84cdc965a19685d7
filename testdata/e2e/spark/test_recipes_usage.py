"""The ways in which docs/recipes.md says that a job uses auron's output."""

import datetime as dt
import io
import re
from contextlib import redirect_stdout
from pathlib import Path

import hostile
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from languages import LANGUAGES, QUICK, build, java_array, rows

MANUAL = Path(__file__).parents[3] / "docs" / "recipes.md"


@pytest.fixture(scope="module", autouse=True)
def quick(conf):
    with conf(QUICK):
        yield


@pytest.mark.parametrize(
    "kinds",
    [
        ["string", "binary", "boolean", "bigint", "double"],
        ["string", "float", "wide", "date", "timestamp", "ntz"],
    ],
    ids="-".join,
)
def test_manual_salts_by_the_json_list(spark, auron, tmp_path, kinds):
    job = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1], job)
    names = hostile.NAMES[: len(kinds)]
    hot = [*hostile.key_values(kinds, 10), (None,) * len(kinds)]
    cold = {(b"cold %d" % i, *hot[0][1:]): 1 for i in range(40)}
    hostile.write(tmp_path / "large", names, kinds, dict.fromkeys(hot, 30) | cold, 1)
    hostile.write(tmp_path / "other", names, kinds, dict.fromkeys(hot[2:], 2) | cold, 2)
    columns, listed = list(map(hostile.quoted, names)), tmp_path / "hot_keys.json"
    flags = ["--key", ",".join(columns), "--row-bytes=100", "--target-size=1000"]
    auron("skew", tmp_path / "large", *flags, "-o", listed)

    large, other = (spark.read.parquet(str(tmp_path / name)) for name in ("large", "other"))
    plain = large.join(other, [large[c] == other[c] for c in columns], "left")
    assert rows(job["salted_join"](large, other, listed, "left")) == rows(plain)
    key = auron.json("skew", tmp_path / "large", *flags)["keys"][0]
    pieces = rows(large.select(job["pieces"](key, [large[c] for c in columns])))
    assert pieces == {'{"c0":3}': 30 * len(hot), '{"c0":1}': len(cold)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Partition folders, two structs with a field of one name, and hundreds of long hot keys."""
    folder = tmp_path_factory.mktemp("it's $HOME")
    for day in 1, 2:
        path = folder / "orders" / f"day={day}"
        path.mkdir(parents=True)
        ids = [{"id": 7 if i < 90 else i} for i in range(100)]
        pq.write_table(pa.table({"a": ids, "b": ids, "n": range(100)}), path / "a.parquet")
    pq.write_table(
        pa.table({"id": [7, 7, 95], "day": pa.array([1, 2, 2], pa.int32())}),
        folder / "users.parquet",
    )
    keys = [f"{i:0250}" for i in range(300)] * 2 + ["x" * 70_000] * 2
    pq.write_table(pa.table({"k": keys}), folder / "many.parquet")
    return folder


@pytest.fixture(scope="module")
def recipes(spark, auron, folder, tmp_path_factory):
    orders, users = folder / "orders", folder / "users.parquet"
    commands = {
        "script": [
            "join",
            orders / "day=*",
            users,
            "--on=a.id=id,day",
            "--remedy=salt",
            "--partitions=3",
        ],
        "self": [
            "join",
            orders,
            orders,
            "--on=a.id=b.id",
            "--remedy=split_broadcast",
            "--how=full",
        ],
        "fields": ["skew", orders, "--key=a.id,b.id", "--op=agg", "--remedy=salt"],
        "many": [
            *["skew", folder / "many.parquet", "--key=k", "--remedy=partitioner"],
            *["--partitions=400", "--target-size=1"],
        ],
    }
    return build(spark, auron, tmp_path_factory.mktemp("usage_scala"), commands)


def test_scripts_read_their_tables(spark, conf, recipes):
    with conf({"spark.sql.shuffle.partitions": "2"}):  # which the scripts change
        with redirect_stdout(io.StringIO()) as shown:
            script = recipes["script"].python("__main__")
        assert spark.conf.get("spark.sql.shuffle.partitions") == "3"
        assert script["result"].count() == 181 and "{7}" in shown.getvalue()
        spark.conf.set("spark.sql.shuffle.partitions", "2")
        recipes["script"].scala(recipes["script"].object, "main", java_array(spark, "String", []))
        assert spark.conf.get("spark.sql.shuffle.partitions") == "3"


@pytest.mark.parametrize("language", LANGUAGES)
def test_self_join_and_struct_fields(spark, recipes, folder, language):
    orders = spark.read.parquet(str(folder / "orders"))
    orders.createOrReplaceTempView("plain")
    both = {"orders": orders} if language == "sql" else {"left": orders, "right": orders}
    plain = spark.sql("SELECT * FROM plain x FULL JOIN plain y ON x.a.id = y.b.id")
    assert rows(recipes["self"].frame(language, **both)) == rows(plain)
    got, plain = (
        recipes["fields"].frame(language, orders=orders),
        orders.groupBy("a.id", "b.id").count(),
    )
    assert got.columns == plain.columns and rows(got) == rows(plain)


@pytest.mark.parametrize("language", LANGUAGES)
def test_many_long_keys(spark, recipes, folder, language):
    many = spark.read.parquet(str(folder / "many.parquet"))
    assert recipes["many"].code[language].count("WHEN") == 301
    assert recipes["many"].frame(language, many=many).columns == ["k"]


EDGES = {
    "negative-zero": pa.array([-0.0, 5.0]),
    "nan": pa.array([float("nan"), 5.0]),
    "not-utf8": pa.array([b"\xff", b"a"]).view(pa.string()),
    "no-julian-date": pa.array([dt.date(1582, 10, 10), dt.date(2000, 1, 1)]),
    "dates": pa.array([-(2**31), 2**31 - 1, 0], pa.date32()),
    "timestamps": pa.array([-(2**63), 2**63 - 1, 0], pa.timestamp("us", "UTC")),
    "wall-clocks": pa.array([-(2**63), 2**63 - 1, 0], pa.timestamp("us")),
}


@pytest.mark.parametrize("edge", EDGES)
def test_parquet_filters_lose_no_hot_row(spark, auron, tmp_path, edge):
    """All values but the last are hot, and so are found through a filter on the files."""
    table = pa.table({"k": pa.concat_arrays([EDGES[edge][:-1]] * 20 + [EDGES[edge][-1:]])})
    pq.write_table(table, tmp_path / "edge.parquet")
    spark.read.parquet(str(tmp_path / "edge.parquet")).createOrReplaceTempView("edge")
    flags = ["--key=k", "--op=window", "--row-bytes=10", "--target-size=100", "--remedy=rewrite"]
    sql = auron("skew", tmp_path / "edge.parquet", *flags)
    assert spark.sql(sql).where("count = 20").count() == len(table) - 1
    steps = sql[: sql.index("\n)\nSELECT") + 2]
    assert spark.sql(steps + " SELECT * FROM auron_rest").count() == 1


def test_spark_accepts_the_settings(spark, conf, auron, folder):
    text = auron(
        "join", folder / "orders", folder / "users.parquet", "--on=n=id", "--format=spark-conf"
    )
    settings = dict(line.split() for line in text.splitlines() if line and line[0] != "#")
    assert len(settings) >= 9
    assert all(spark.conf.isModifiable(name) for name in settings), "Spark knows each name"
    with conf(settings):
        assert spark.range(9).groupBy("id").count().count() == 9

"""The recipes for one table return the plain operation's rows, and place keys as they say."""

import re
from collections import Counter, defaultdict

import hostile
import pytest
from languages import LANGUAGES, QUICK, build, plan, rows

PARTITIONS = 24
# The types of a key's columns, and their names.
KEYS = {
    "text": (["string"], ["k${x}"]),
    "double": (["double"], ["*/ 'q\"\\"]),
    "small": (["string", "binary", "boolean", "tinyint", "smallint"], hostile.NAMES[:5]),
    "numbers": (["string", "int", "bigint", "float", "decimal"], ["k", *hostile.NAMES[4:]]),
    "times": (["string", "wide", "date", "timestamp", "ntz"], ["k", "w", "date", "at", "wall"]),
}
SUMS = "sum(v), count(*) AS n, count(DISTINCT v), min(v), max(t.v), "
SUMS += "count_if('${x}''' = chr(36) || '{x}\\'')"
PLAIN_SUMS = "sum(v), count(*), count(DISTINCT v), min(v), max(v), count(*)"
WINDOW = "SELECT *, avg(v) OVER w, count(*) OVER w FROM plain WINDOW w AS (PARTITION BY {key})"
RUNNING = "SELECT *, sum(v) OVER (PARTITION BY {key} ORDER BY v DESC) FROM plain"
SETS = "SELECT {key}, collect_set(v), max(v) FROM plain GROUP BY {key}"
ALL = "SELECT * FROM plain"

# A key, auron's flags, and the plain query.
CASES = {
    "shuffle-none": ("text", ["--remedy=none", "--where=v > 2"], ALL + " WHERE v > 2"),
    "shuffle-salt": ("times", ["--remedy=salt"], ALL),
    "shuffle-broadcast": ("text", ["--remedy=broadcast"], ALL),
    "shuffle-filter": (
        "text",
        ["--remedy=filter", "--drop-rows"],
        ALL + " WHERE c0 NOT IN ('', 'NULL')",
    ),
    "write-salt": ("text", ["--op=write", "--remedy=salt"], ALL),
    "write-rebalance": ("double", ["--op=write", "--remedy=repartition"], ALL),
    "agg-none": ("text", ["--op=agg"], "SELECT {key}, count(*) FROM plain GROUP BY {key}"),
    "agg-salt": (
        "small",
        ["--op=agg", "--remedy=salt", "--agg", SUMS],
        f"SELECT {{key}}, {PLAIN_SUMS} FROM plain GROUP BY {{key}}",
    ),
    "agg-rewrite": (
        "double",
        ["--op=agg", "--remedy=rewrite", "--agg=collect_list(v), sum(v)"],
        "SELECT {key}, collect_list(v), sum(v) FROM plain GROUP BY {key}",
    ),
    "distinct-salt": (
        "text",
        ["--op=distinct", "--remedy=salt"],
        "SELECT DISTINCT {key} FROM plain",
    ),
    "collect-rewrite": (
        "text",
        ["--op=collect", "--remedy=rewrite", "--agg=collect_set(v), max(v)"],
        SETS,
    ),
    "collect-partitioner": (
        "double",
        ["--op=collect", "--remedy=partitioner", "--agg=collect_set(v), max(v)"],
        SETS,
    ),
    "window-partitioner": (
        "text",
        ["--op=window", "--remedy=partitioner", "--agg=sum(v)", "--order-by=v DESC"],
        RUNNING,
    ),
}
for key in KEYS:
    CASES[f"partitioner-{key}"] = (key, ["--remedy=partitioner"], ALL)
for key in "text", "double", "numbers":
    CASES[f"window-rewrite-{key}"] = (
        key,
        ["--op=window", "--remedy=rewrite", "--agg=avg(v), count(*)"],
        WINDOW,
    )

# Shuffles an RDD by a recipe's Partitioner, and returns the partition of each row's last column.
SCALA_SHUFFLE = """
object Check {
  def shuffle(keys: DataFrame): String = keys.rdd
    .map(row => (row.toSeq.init match {
      case Seq(one) => one
      case several => org.apache.spark.sql.Row(several: _*)
    }, row.getLong(row.size - 1)))
    .partitionBy(%sPartitioner)
    .mapPartitionsWithIndex((at, pairs) => pairs.map(pair => pair._2.toString + "=" + at))
    .collect().mkString(" ")
}
"""


@pytest.fixture(scope="module", autouse=True)
def quick(conf):
    with conf(QUICK):
        yield


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Each hot key has its own number of rows, from 30 up, by which a test can tell it."""
    folder, paths = tmp_path_factory.mktemp("skew"), {}
    for seed, (name, (kinds, names)) in enumerate(KEYS.items()):
        hot = [*hostile.key_values(kinds, 10), (None,) * len(kinds)]
        if len(kinds) > 1:
            hot.append((None, *hot[0][1:]))
        counts = {key: 30 + i for i, key in enumerate(hot)}
        for i in range(40):
            counts[(i + 100.5 if name == "double" else b"cold %d" % i, *hot[0][1:])] = 1 + i % 2
        paths[name] = hostile.write(folder / name / "events", names, kinds, counts, seed)
    return paths


def command(tables, key):
    columns = ",".join(map(hostile.quoted, KEYS[key][1]))
    sizes = [
        "--row-bytes=100",
        "--target-size=1500",
        "--broadcast-limit=0",
        "--partitions",
        PARTITIONS,
    ]
    return ["skew", tables[key], "--key", columns, *sizes]


@pytest.fixture(scope="module")
def recipes(spark, auron, tables, tmp_path_factory):
    def check(recipe):
        return SCALA_SHUFFLE % recipe.object if "Partitioner" in recipe.code["scala"] else ""

    commands = {name: command(tables, key) + flags for name, (key, flags, _) in CASES.items()}
    return build(spark, auron, tmp_path_factory.mktemp("skew_scala"), commands, check)


@pytest.fixture(scope="module")
def frames(spark, tables):
    return {key: spark.read.parquet(str(path)) for key, path in tables.items()}


def renamed(frame, key):
    """Calls the key's columns c0, c1 and so on, so that the plain query needs no escaping."""
    names = [f"c{i}" for i in range(len(KEYS[key][0]))]
    return frame.toDF(*names, *frame.columns[len(names) :]), names


def with_sorted_lists(frame):
    numbered = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
    return numbered.selectExpr(
        *(f"sort_array({n})" if t.startswith("array") else n for n, t in numbered.dtypes)
    )


@pytest.mark.parametrize("case", CASES)
def test_returns_the_plain_rows(spark, recipes, frames, case):
    key, _, sql = CASES[case]
    table, names = renamed(frames[key], key)
    table.createOrReplaceTempView("plain")
    plain = spark.sql(sql.format(key=", ".join(names)))
    want = rows(with_sorted_lists(plain))
    assert want
    for language in LANGUAGES:
        got = recipes[case].frame(language, events=frames[key])
        assert [t for _, t in got.dtypes] == [t for _, t in plain.dtypes], language
        assert got.columns[: len(names)] == KEYS[key][1], language
        assert rows(with_sorted_lists(got)) == want, language


def placed(frame, key):
    """Returns the rows of each key in each partition."""
    table, names = renamed(frame, key)
    normal = [
        f"{n} + 0" if kind in ("float", "double") else n
        for n, kind in zip(names, KEYS[key][0], strict=True)
    ]
    places = defaultdict(Counter)
    for name, at in table.selectExpr(
        f"to_json(struct({', '.join(normal)}))", "spark_partition_id()"
    ).collect():
        places[name][at] += 1
    return list(places.values())


def check_packing(places, hot_keys):
    """No key is split. Each hot one has its own partition, and the others share the rest."""
    assert all(len(p) == 1 for p in places)
    hot = sorted((p for p in places if p.total() >= 30), key=Counter.total, reverse=True)
    assert [min(p) for p in hot] == list(range(hot_keys))
    cold = {min(p) for p in places if p.total() < 30}
    assert min(cold) >= hot_keys and len(cold) > (PARTITIONS - hot_keys) / 2


@pytest.mark.parametrize("key", KEYS)
def test_partitioner_finds_every_hot_key(conf, recipes, frames, key):
    recipe, hot_keys = recipes[f"partitioner-{key}"], 11 + (len(KEYS[key][0]) > 1)
    with conf({"spark.sql.shuffle.partitions": PARTITIONS}):
        for language in LANGUAGES:
            check_packing(placed(recipe.frame(language, events=frames[key]), key), hot_keys)

    table, names = renamed(frames[key], key)
    keys = table.selectExpr(*names, f"xxhash64({', '.join(names)})")
    module = recipe.python()
    pairs = keys.rdd.map(lambda row: (row[0] if len(row) == 2 else row[:-1], row[-1]))
    shuffled = pairs.partitionBy(module["PARTITIONS"], module["partition_of"])
    in_python = (
        shuffled.values().mapPartitionsWithIndex(lambda at, ids: ((i, at) for i in ids)).collect()
    )
    in_scala = re.findall(r"(\S+)=(\d+)", recipe.scala("Check", "shuffle", keys._jdf))
    for found in in_python, in_scala:
        places = defaultdict(Counter)
        for name, at in found:
            places[name][int(at)] += 1
        check_packing(list(places.values()), hot_keys)


@pytest.mark.parametrize("language", LANGUAGES)
def test_salt_spreads_hot_keys_whatever_the_row_order(conf, recipes, frames, language):
    table = frames["text"]
    with conf({"spark.sql.shuffle.partitions": PARTITIONS}):
        first, again = (
            placed(recipes["write-salt"].frame(language, events=t), "text")
            for t in (table, table.sort("v").localCheckpoint())
        )
    assert all((len(p) > 1) == (p.total() >= 30) for p in first)
    assert sorted(sorted(p.items()) for p in first) == sorted(sorted(p.items()) for p in again)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("case", ["collect-partitioner", "window-partitioner"])
def test_partitioner_is_not_undone_by_a_second_shuffle(recipes, frames, case, language):
    steps = plan(recipes[case].frame(language, events=frames[CASES[case][0]]))
    assert steps.count("Exchange") == 1 and "REPARTITION" in steps


@pytest.mark.parametrize("language", LANGUAGES)
def test_rebalance_reaches_the_plan(conf, recipes, frames, language):
    with conf({"spark.sql.adaptive.enabled": "true"}):
        steps = plan(recipes["write-rebalance"].frame(language, events=frames["double"]))
    assert "REBALANCE_PARTITIONS_BY_COL" in steps

"""The advice for each operation on one table holds on Spark."""

import statistics

import pytest
from measure import PLAIN, run
from test_scenarios import (
    ADVISORY,
    COLLIDING,
    HOT,
    PARTITIONS,
    SPLIT,
    TARGET,
    assert_balanced,
    facts,
    table,
)

SETTINGS = PLAIN | {
    "spark.sql.shuffle.partitions": PARTITIONS,
    "spark.sql.files.maxPartitionBytes": SPLIT,
}
YEARS = facts(dict.fromkeys(range(2023, 2027), 0.25))


@pytest.fixture
def skew(spark, auron, tmp_path):
    """Writes the view `events`, and returns the command on it and the report on its key."""

    def prepare(keys, *flags):
        folder = table(tmp_path / "events", keys)
        spark.read.parquet(str(folder)).createOrReplaceTempView("events")
        command = ["skew", folder, "--key=k", "--partitions", PARTITIONS, "--target-size", TARGET]
        command += ["--broadcast-limit=0", *flags]
        return command, auron.json(*command)["keys"][0]

    return prepare


def imbalance(stage, measure):
    sizes = [getattr(task, measure) for task in stage]
    return max(sizes) / statistics.median(sizes)


@pytest.mark.parametrize(
    ("op", "query"),
    [
        ("agg", "SELECT k, sum(x) FROM events GROUP BY k"),
        ("distinct", "SELECT k, count(DISTINCT id) FROM events GROUP BY k"),
        ("distinct", "SELECT DISTINCT k FROM events"),
    ],
)
def test_combined_rows_need_nothing(spark, conf, skew, op, query):
    _, report = skew(HOT, "--op", op)
    assert (report["verdict"], [a["action"] for a in report["advice"]]) == ("harmless", ["none"])
    with conf(SETTINGS):
        done = run(spark, spark.sql(query))
    assert all(imbalance(stage, "rows") < 1.3 for stage in done.stages)
    assert done.heaviest <= 1.3 * report["advice"][0]["before"]["rows"]


def test_a_salt_only_adds_to_a_sum(spark, conf, auron, skew):
    command, _ = skew(HOT, "--op=agg")
    with conf(SETTINGS):
        plain, salted = (
            run(spark, spark.sql(auron(*command, "--agg=sum(x)", "--remedy", remedy)))
            for remedy in ("none", "salt")
        )
    assert len(salted.stages) == len(plain.stages) + 1
    assert salted.heaviest > 0.9 * plain.heaviest


@pytest.mark.parametrize(
    ("flags", "query"),
    [
        (["--op=collect"], "SELECT k, collect_list(x) FROM events GROUP BY k"),
        (
            ["--op=window", "--ordered"],
            "SELECT sum(x) OVER (PARTITION BY k ORDER BY id) FROM events",
        ),
    ],
)
def test_hurt_without_a_cure(spark, conf, skew, flags, query):
    _, report = skew(HOT, *flags)
    assert (report["verdict"], report["advice"][0]["action"]) == ("skewed", "none")
    with conf(SETTINGS):
        assert imbalance(run(spark, spark.sql(query)).stages[0], "compressed") > 5


CURES = {
    "window": (HOT, ["--op=window", "--agg=sum(x)"], "rewrite"),
    "colliding window": (
        facts(dict.fromkeys(COLLIDING, 0.06)),
        ["--op=window", "--order-by=id", "--agg=sum(x)"],
        "partitioner",
    ),
    "shuffle": (HOT, [], "salt"),
    "write with few keys": (YEARS, ["--op=write"], "salt"),
}


@pytest.mark.parametrize("name", CURES)
def test_cure(spark, conf, auron, skew, name):
    keys, flags, action = CURES[name]
    command, report = skew(keys, *flags)
    advice = report["advice"][0]
    assert (report["verdict"], advice["action"]) == ("skewed", action)
    with conf(SETTINGS):
        plain = run(spark, spark.sql(auron(*command, "--remedy=none")))
        fixed = run(spark, spark.sql(auron(*command, "--format=sql")))
    assert plain.heaviest == advice["before"]["rows"]
    assert_balanced(fixed)
    assert fixed.heaviest == pytest.approx(advice["after"]["rows"], rel=0.25)


def test_rebalance(spark, conf, auron, skew):
    command, report = skew(HOT, "--op=write")
    assert "repartition" in [a["action"] for a in report["advice"]]
    adaptive = {
        "spark.sql.adaptive.enabled": True,
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": ADVISORY,
        "spark.sql.adaptive.coalescePartitions.minPartitionSize": 1,
    }
    with conf(SETTINGS | adaptive):
        assert_balanced(run(spark, spark.sql(auron(*command, "--remedy=repartition"))))

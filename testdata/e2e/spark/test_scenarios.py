"""The recommended fix for a join works on Spark, and AQE does what auron predicts."""

import statistics
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pytest
from measure import PLAIN, run, write

ROWS, KEYS, FILES, PARTITIONS = 48_000, 16_000, 8, 16
# Spark's thresholds, scaled down.
TARGET, THRESHOLD, ADVISORY, SPLIT = 128 << 10, 64 << 10, 48 << 10, 4 << 20
RECORD = 36  # of a key, an id and a number
NO_BROADCAST = ["--broadcast-limit=0"]
DIMENSION = list(range(1, KEYS + 1))
# Spark's hash sends these bigints to one reducer of 16.
COLLIDING = [3, 45, 78, 106, 109, 111, 114, 131]


def facts(hot=None, keys=KEYS, rows=ROWS):
    """Returns shuffled keys, of which each hot one has a share of the rows."""
    rng = np.random.default_rng(5)
    values = [key for key, share in (hot or {}).items() for _ in range(int(share * rows))]
    values += rng.integers(1, keys + 1, size=rows - len(values)).tolist()
    return [values[i] for i in rng.permutation(rows)]


def table(folder, keys, files=FILES):
    rows = len(keys)
    x = np.random.default_rng(6).random(rows)
    return write(folder, {"k": pa.array(keys), "id": np.arange(rows), "x": x}, files)


@dataclass
class Scenario:
    left: list
    action: str
    # Why AQE leaves the heaviest reducer whole; None if it splits it.
    obstacle: str | None
    how: str = "inner"
    right: list = field(default_factory=lambda: DIMENSION)
    flags: list = field(default_factory=list)
    partitions: int = PARTITIONS
    target: int = TARGET
    threshold: int = THRESHOLD


HOT = facts({7: 0.5})
SCENARIOS = {
    "even": Scenario(facts(), "none", "threshold"),
    "hot but small": Scenario(HOT, "none", "threshold", target=128 << 20, threshold=256 << 20),
    "nulls, inner": Scenario(facts({None: 0.6}), "none", "threshold"),
    "nulls, left": Scenario(facts({None: 0.6}), "bypass_nulls", None, "left"),
    "small dimension": Scenario(facts({7: 0.5}, 1000), "broadcast", None, right=DIMENSION[:1000]),
    "hot key": Scenario(HOT, "split_broadcast", None),
    "null, zero and hot": Scenario(
        facts({None: 0.2, 0: 0.4, 7: 0.2}), "split_broadcast", None, "left"
    ),
    "colliding keys": Scenario(facts(dict.fromkeys(COLLIDING, 0.06)), "split_broadcast", None),
    "full": Scenario(HOT, "split_broadcast", "join_type", "full"),
    "hot on the optional side": Scenario(DIMENSION, "split_broadcast", "join_type", "left", HOT),
    "hot in a subquery": Scenario(DIMENSION, "split_broadcast", "join_type", "semi", HOT),
    "null-safe": Scenario(
        facts({None: 0.5}), "split_broadcast", None, "anti", [None, *DIMENSION], ["--null-safe"]
    ),
    "left to AQE": Scenario(DIMENSION, "aqe", None, "right", HOT, NO_BROADCAST),
    "under AQE's threshold": Scenario(
        HOT, "salt", "threshold", flags=NO_BROADCAST, threshold=2 << 20
    ),
    "in one map task": Scenario(HOT, "salt", "one_map_task", "left", flags=NO_BROADCAST),
    "key reused": Scenario(HOT, "salt", "extra_shuffle", flags=[*NO_BROADCAST, "--key-reused"]),
    "2,001 partitions": Scenario(
        HOT, "salt", "over_2000_partitions", flags=NO_BROADCAST, partitions=2001
    ),
}


def prepare(spark, folder, s, clustered=False):
    """Writes the tables, makes them views, and returns the command for their join."""
    if clustered:
        rest = [k for k in s.left if k != 7]
        table(folder / "facts", rest)
        giant = table(folder / "giant", [7] * (len(s.left) - len(rest)), files=1)
        (giant / "00.parquet").rename(folder / "facts" / "giant.parquet")
    else:
        table(folder / "facts", s.left)
    table(folder / "others", s.right)
    for name in ("facts", "others"):
        spark.read.parquet(str(folder / name)).createOrReplaceTempView(name)
    return [
        *("join", folder / "facts", folder / "others", "--on=k", "--how", s.how),
        *("--partitions", s.partitions, "--target-size", s.target, "--broadcast-limit=64k"),
        *("--aqe-threshold", s.threshold, "--advisory-size", ADVISORY),
        *("--max-partition-bytes", SPLIT, *s.flags),
    ]


def settings(s, split_skew):
    return PLAIN | {
        "spark.sql.shuffle.partitions": s.partitions,
        "spark.sql.files.maxPartitionBytes": SPLIT,
        "spark.sql.adaptive.enabled": True,
        "spark.sql.adaptive.coalescePartitions.enabled": s.partitions > 2000,
        "spark.sql.adaptive.coalescePartitions.minPartitionSize": 1,
        "spark.sql.adaptive.skewJoin.enabled": split_skew,
        "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": s.threshold,
        "spark.sql.adaptive.advisoryPartitionSizeInBytes": ADVISORY,
    }


def assert_balanced(done, target=TARGET):
    for stage in done.stages:
        rows = [task.rows for task in stage]
        assert max(rows) <= 2 * max(statistics.median(rows), target / RECORD)


@pytest.mark.parametrize("name", SCENARIOS)
def test_join(spark, conf, auron, tmp_path, name):
    s = SCENARIOS[name]
    command = prepare(spark, tmp_path, s, clustered=s.obstacle == "one_map_task")
    report = auron.json(*command)
    advice, aqe = report["advice"][0], report["aqe"]
    assert (advice["action"], aqe["obstacles"][:1]) == (s.action, [s.obstacle] * bool(s.obstacle))

    equals = "<=>" if "--null-safe" in s.flags else "="
    plain = f"FROM facts l {s.how} JOIN others r ON l.k {equals} r.k"
    reused = s.obstacle == "extra_shuffle"
    plain = f"SELECT l.k, max(l.x + r.x) {plain} GROUP BY l.k" if reused else f"SELECT * {plain}"
    with conf(settings(s, split_skew=True)):
        adaptive = run(spark, spark.sql(plain))
    before = advice["before"]["rows"]
    assert aqe["splits"] == (adaptive.heaviest < 0.8 * before)
    if s.obstacle == "one_map_task":  # AQE takes only the other keys' rows off the task
        assert adaptive.heaviest > report["keys"][0]["left_rows"]["estimate"]
    elif s.obstacle:
        assert adaptive.heaviest >= before

    if s.action in ("none", "aqe"):
        fixed = adaptive
    else:
        with conf(settings(s, split_skew=False)):
            fixed = run(spark, spark.sql(auron(*command, "--format=sql")))
        assert before > 2 * TARGET / RECORD, "the plain join would pass too"
    print(f"{name}: {before} -> {fixed.heaviest} rows, predicted {advice['after']['rows']}")
    assert_balanced(fixed, s.target)
    assert fixed.heaviest <= 1.5 * advice["after"]["rows"]


def test_keys_that_cast_to_null(spark, conf, auron, spark_version, tmp_path):
    """No stored key is hot, and Spark's own NULL filter lets these through."""
    s = Scenario([str(k) if k else f"u{i}" for i, k in enumerate(facts({0: 0.6}))], "", None)
    command = [*prepare(spark, tmp_path, s), "--spark-version", spark_version]
    advice = auron.json(*command)["advice"]
    first = ["rewrite"] if spark_version == "4" else []
    assert [a["action"] for a in advice][: len(first) + 1] == [*first, "bypass_nulls"]
    with conf(settings(s, split_skew=False)):
        plain = run(spark, spark.sql(auron(*command, "--remedy=none")))
        assert plain.heaviest == advice[0]["before"]["rows"] > ROWS / 2
        assert_balanced(run(spark, spark.sql(auron(*command, "--remedy=bypass_nulls"))))


def test_explosion(spark, conf, auron, tmp_path):
    """AQE sees a few kilobytes. A salt spreads the half million rows that they make."""
    ordinary = list(range(100, 1100))
    s = Scenario([7] * 1000 + ordinary, "salt", "threshold", right=[7] * 500 + ordinary)
    s.target, s.threshold, s.flags = 128 << 20, 256 << 20, NO_BROADCAST
    command = prepare(spark, tmp_path, s)
    report = auron.json(*command)
    advice = report["advice"][0]
    assert (report["verdict"], advice["action"]) == ("skewed", "salt")

    def most_output(*flags):
        tasks = spark.sql(auron(*command, *flags)).selectExpr("spark_partition_id() AS task")
        return max(row["count"] for row in tasks.groupBy("task").count().collect())

    with conf(settings(s, split_skew=True)):
        assert most_output("--remedy=none") == pytest.approx(advice["before"]["output_rows"], 0.01)
        assert most_output("--format=sql") == pytest.approx(advice["after"]["output_rows"], 0.25)

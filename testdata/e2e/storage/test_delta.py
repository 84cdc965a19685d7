"""Delta tables that Spark wrote, against what Spark reads back."""

import json
from datetime import UTC, datetime

import pytest
from cli import counts, error, report
from truth import LATER_ROWS, ROWS, check


def create(spark, path, properties, partitions="p"):
    name = f"delta.`{path}`"
    settings = ", ".join(f"'delta.{k}' = '{v}'" for k, v in properties.items())
    spark.sql(
        f"CREATE TABLE {name} USING delta PARTITIONED BY ({partitions}) TBLPROPERTIES ({settings})"
        f" AS {ROWS.format(0, 6000)}"
    )
    return name


def read(spark, path, **options):
    return spark.read.format("delta").options(**options).load(str(path))


@pytest.fixture(scope="module")
def evolved(spark, tmp_path_factory):
    """Deletion vectors, a V2 checkpoint, renamed and widened columns, and commits after it."""
    path = tmp_path_factory.mktemp("evolved")
    properties = {
        "enableDeletionVectors": "true",
        "columnMapping.mode": "name",
        "enableTypeWidening": "true",
        "enableInCommitTimestamps": "true",
        "checkpointPolicy": "v2",
        "checkpointInterval": "8",
    }
    t = create(spark, path, properties)
    for statement in [
        f"DELETE FROM {t} WHERE id % 5 = 1 OR id BETWEEN 100 AND 3000",
        f"UPDATE {t} SET k = 0 WHERE id % 11 = 2",
        f"ALTER TABLE {t} RENAME COLUMN k TO user",
        f"ALTER TABLE {t} ALTER COLUMN user TYPE bigint",
        f"ALTER TABLE {t} ALTER COLUMN d TYPE decimal(22, 4)",
        f"ALTER TABLE {t} DROP COLUMN s",
        f"ALTER TABLE {t} ADD COLUMN s string",
        f"ALTER TABLE {t} RENAME COLUMN st.a TO inner",
        f"INSERT INTO {t} {LATER_ROWS}",
        f"DELETE FROM {t} WHERE user = 7",
    ]:
        spark.sql(statement)
    assert list(path.rglob("deletion_vector_*.bin"))
    assert list(path.glob("_delta_log/_sidecars/*.parquet"))
    return path


@pytest.mark.parametrize("key", ["user", "s", "p,d", "st.inner,ts"])
def test_current_version(spark, evolved, key):
    check(read(spark, evolved), key, evolved)


def test_filter(spark, evolved):
    check(read(spark, evolved), "user", evolved, where="p = 'x=1/%' and id > 3500 and d < 2")


def test_time_travel(spark, evolved):
    check(read(spark, evolved, versionAsOf=2), "k,s", evolved, "--table-version=2")
    commit = (evolved / f"_delta_log/{2:020}.json").read_text().splitlines()[0]
    ms = json.loads(commit)["commitInfo"]["inCommitTimestamp"] - 1
    time = datetime.fromtimestamp(ms / 1000, UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
    check(read(spark, evolved, timestampAsOf=time), "k", evolved, f"--as-of={time}")
    assert "no column k;" in error("--key=k", evolved)


def test_width_follows_the_schema(spark, evolved, tmp_path):
    read(spark, evolved).coalesce(1).write.parquet(str(tmp_path / "plain"))

    def size(path):
        return report("--key=user", "--columns=d,st,ts", path)["keys"][0]["top"][0]["bytes"]

    assert size(evolved) == size(tmp_path / "plain")


def test_in_a_store(store, evolved):
    url = store.upload(evolved, "delta")
    assert report("--key=user,p", url, env=store.environment()) == report("--key=user,p", evolved)


def test_rewritten_files_and_a_checkpoint_in_parts(spark, tmp_path):
    spark.conf.set("spark.databricks.delta.checkpoint.partSize", "4")
    t = create(spark, tmp_path, {"checkpointInterval": "1"}, "p, ts")
    spark.sql(
        f"MERGE INTO {t} t USING ({ROWS.format(5000, 7000)}) n ON t.id = n.id"
        " WHEN MATCHED AND n.k = 3 THEN DELETE WHEN MATCHED THEN UPDATE SET k = -1"
        " WHEN NOT MATCHED THEN INSERT *"
    )
    spark.conf.unset("spark.databricks.delta.checkpoint.partSize")
    assert len(list(tmp_path.glob("_delta_log/*.checkpoint.*.*.parquet"))) > 1
    check(read(spark, tmp_path), "k,p,ts", tmp_path)
    check(read(spark, tmp_path).where("p = 'a b'"), "k", tmp_path / "p=a b")
    spark.sql(f"DELETE FROM {t}")
    assert counts("--key=k", tmp_path) == {}


def test_every_widening(spark, tmp_path):
    changes = [
        ("tinyint", "bigint"),
        ("smallint", "double"),
        ("int", "decimal(11, 1)"),
        ("bigint", "decimal(21, 1)"),
        ("float", "double"),
        ("decimal(9, 2)", "decimal(20, 5)"),
        ("date", "timestamp_ntz"),
    ]
    values = ["id % 5 - 2.3"] * 6 + ["date'1969-12-30' + cast(id % 5 AS int)"]
    casts = (f"cast({values[i]} AS {old}) c{i}" for i, (old, _) in enumerate(changes))
    t, rows = f"delta.`{tmp_path}`", f"SELECT {', '.join(casts)} FROM range(20)"
    features = "delta.enableTypeWidening = true, delta.feature.timestampNtz = 'supported'"
    spark.sql(f"CREATE TABLE {t} USING delta TBLPROPERTIES ({features}) {rows}")
    spark.sql(
        f"ALTER TABLE {t} ALTER COLUMN "
        + ", ".join(f"c{i} TYPE {new}" for i, (_, new) in enumerate(changes))
    )
    spark.sql(f"INSERT INTO {t} {rows}")
    check(read(spark, tmp_path), ",".join(f"c{i}" for i in range(len(changes))), tmp_path)

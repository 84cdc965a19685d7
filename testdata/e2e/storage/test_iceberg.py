"""Iceberg tables that Spark and pyiceberg wrote, against what they read back."""

import uuid
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cli import counts, error, report, run
from pyiceberg.catalog.sql import SqlCatalog
from truth import LATER_ROWS, ROWS, check


def create(spark, name, version, partitions):
    modes = "".join(
        f", 'write.{op}.mode' = 'merge-on-read'" for op in ("delete", "update", "merge")
    )
    spark.sql(
        f"CREATE TABLE ice.db.{name} USING iceberg PARTITIONED BY ({partitions})"
        f" TBLPROPERTIES ('format-version' = '{version}',"
        " 'write.parquet.row-group-size-bytes' = '4096'"
        f" {modes if version > 1 else ''}) AS {ROWS.format(0, 6000)}"
    )
    return f"ice.db.{name}", Path(spark.conf.get("spark.sql.catalog.ice.warehouse")) / "db" / name


def java_table(spark, name):
    return spark._jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(
        spark._jsparkSession, name
    )


def delete_values(spark, name, columns, rows, partition=None):
    """Commits an equality delete through Iceberg's Java library, as Flink does."""
    iceberg, table = spark._jvm.org.apache.iceberg, java_table(spark, name)
    schema = table.schema().select(columns)
    ids = spark.sparkContext._gateway.new_array(spark._jvm.int, len(columns))
    for i, column in enumerate(columns):
        ids[i] = schema.findField(column).fieldId()

    def record(struct, values):
        result = iceberg.data.GenericRecord.create(struct)
        for field, value in values.items():
            result.setField(field, value)
        return result

    file = table.io().newOutputFile(f"{table.location()}/data/{uuid.uuid4()}.parquet")
    factory = iceberg.data.GenericAppenderFactory(table.schema(), table.spec(), ids, schema, None)
    writer = factory.newEqDeleteWriter(
        iceberg.encryption.EncryptedFiles.plainAsEncryptedOutput(file),
        iceberg.FileFormat.PARQUET,
        partition and record(table.spec().partitionType(), partition),
    )
    for row in rows:
        writer.write(record(schema, dict(zip(columns, row, strict=True))))
    writer.close()
    table.newRowDelta().addDeletes(writer.toDeleteFile()).commit()


@pytest.fixture(scope="module", params=[1, 2, 3])
def evolved(spark, request):
    """Rewritten files, position deletes or deletion vectors; and a changed schema and spec."""
    t, path = create(spark, f"v{request.param}", request.param, "p, days(ts)")
    for statement in [
        f"DELETE FROM {t} WHERE id % 5 = 1 OR id BETWEEN 100 AND 3000",
        f"ALTER TABLE {t} CREATE TAG early",
        f"ALTER TABLE {t} SET TBLPROPERTIES ('write.delete.granularity' = 'partition')",
        f"ALTER TABLE {t} RENAME COLUMN k TO user",
        f"ALTER TABLE {t} ALTER COLUMN user TYPE bigint",
        f"ALTER TABLE {t} ALTER COLUMN d TYPE decimal(22, 2)",
        f"ALTER TABLE {t} DROP COLUMN s",
        f"ALTER TABLE {t} ADD COLUMN s string",
        f"ALTER TABLE {t} RENAME COLUMN st.a TO inner",
        f"ALTER TABLE {t} ADD PARTITION FIELD d",
        f"INSERT INTO {t} {LATER_ROWS}",
        f"UPDATE {t} SET user = 0 WHERE id % 11 = 2",
    ]:
        spark.sql(statement)
    kinds = {row[0] for row in spark.sql(f"SELECT file_format FROM {t}.delete_files").collect()}
    assert kinds == {1: set(), 2: {"PARQUET"}, 3: {"PUFFIN"}}[request.param]
    return t, path


@pytest.mark.parametrize("key", ["user,s", "p,d,st.inner,ts"])
def test_current_snapshot(spark, evolved, key):
    check(spark.table(evolved[0]), key, evolved[1])


def test_partitions_are_pruned(spark, evolved):
    t, path = evolved
    where = "ts >= timestamp'2026-01-02 00:00:00' and d < 2"
    check(spark.table(t), "user", path, where=where)
    files = [
        report("--key=id", f"--where=ts {op} '2026-01-02'", path)["table"]["files"]
        for op in ("<", ">=")
    ]
    assert min(files) > 0 and sum(files) == report("--key=id", path)["table"]["files"]


def test_time_travel(spark, evolved):
    t, path = evolved
    history = f"SELECT snapshot_id, cast(made_current_at AS string) FROM {t}.history ORDER BY 2"
    first, second, *_ = spark.sql(history).collect()
    check(
        spark.sql(f"FROM {t} VERSION AS OF {first[0]}"), "k,s", path, f"--table-version={first[0]}"
    )
    early = spark.sql(f"FROM {t} VERSION AS OF 'early'")
    check(early, "k,s", path, "--table-version=early")
    check(early, "k", path, f"--as-of={second[1]}")
    check(early, "k", path / "metadata/v2.metadata.json")
    assert "before the oldest snapshot" in error("--key=k", "--as-of=2001-01-01", path)


def test_position_deletes_of_several_files(spark):
    t, path = create(spark, "wide_deletes", 2, "p")
    spark.sql(f"ALTER TABLE {t} SET TBLPROPERTIES ('write.delete.granularity' = 'partition')")
    for step in range(3):
        spark.sql(f"INSERT INTO {t} {ROWS.format(6000 + 500 * step, 6500 + 500 * step)}")
        spark.sql(f"DELETE FROM {t} WHERE id % 7 = {step}")
    spark.sql(f"INSERT INTO {t} {ROWS.format(7500, 8000)}")
    targets = (
        f"SELECT count(DISTINCT file_path) FROM {t}.position_deletes GROUP BY delete_file_path"
    )
    assert max(row[0] for row in spark.sql(targets).collect()) > 1
    check(spark.table(t), "k,p", path)


@pytest.fixture(scope="module")
def upserted(spark):
    t, path = create(spark, "upserted", 2, "p")
    spark.sql(f"DELETE FROM {t} WHERE id % 10 = 0")
    delete_values(spark, t, ["k"], [[1], [None]], {"p": "a b"})
    spark.sql(f"INSERT INTO {t} {ROWS.format(6000, 6500)}")  # which that does not touch
    delete_values(spark, t, ["k"], [[2]], {"p": "a b"})
    spark.sql(f"ALTER TABLE {t} DROP PARTITION FIELD p")
    delete_values(spark, t, ["k", "s"], [[3, "v3"], [None, "v4"]])
    spark.sql(f"INSERT INTO {t} {ROWS.format(6500, 7500)}")
    spark.sql(f"ALTER TABLE {t} ALTER COLUMN k TYPE bigint")
    return t, path


def test_equality_deletes(spark, upserted):
    t, path = upserted
    assert spark.table(t).count() < 7500 - 600 - 100
    check(spark.table(t), "k,p", path)
    check(spark.table(t), "d", path, where="id > 50")


def test_in_a_store(store, upserted):
    url = store.upload(upserted[1], "iceberg")
    assert report("--key=d", url, env=store.environment()) == report("--key=d", upserted[1])


def test_uuid_and_default(spark):
    spark.sql(
        "CREATE TABLE ice.db.typed (id bigint) USING iceberg TBLPROPERTIES ('format-version' = '3')"
    )
    iceberg, table = spark._jvm.org.apache.iceberg, java_table(spark, "ice.db.typed")
    path = table.location().removeprefix("file:")
    assert counts("--key=id", path) == {}
    types = iceberg.types.Types
    table.updateSchema().addColumn("u", types.UUIDType.get()).commit()
    spark.sql("INSERT INTO ice.db.typed SELECT id, uuid() FROM range(50)")
    default = iceberg.expressions.Expressions.lit("old")
    table.refresh()
    table.updateSchema().addColumn("s", types.StringType.get(), default).commit()
    spark.sql("INSERT INTO ice.db.typed SELECT id, uuid(), 'new' FROM range(5)")
    check(spark.table("ice.db.typed"), "u,s", path)


def test_no_output_under_the_root(spark):
    _, root = create(spark, "guarded", 2, "d")
    for table in (next(root.glob("metadata/*.metadata.json")), next(root.glob("data/d=*"))):
        done = run(table, "--key=k", "-o", root / "report.json")
        assert done.returncode == 2 and "inside the table" in done.stderr


@pytest.fixture
def catalog(tmp_path):
    catalog = SqlCatalog(
        "test", uri=f"sqlite:///{tmp_path}/catalog.db", warehouse=tmp_path.as_uri()
    )
    catalog.create_namespace("db")
    return catalog


def test_pyiceberg_partitions_of_one_decimal_type(catalog, tmp_path):
    prices = pa.array(map(Decimal, ("1.50", "1.50", "-2.25")), pa.decimal128(9, 2))
    rows = pa.table({"a": prices, "b": prices[::-1], "k": [1, 2, 3]})
    table = catalog.create_table("db.t", rows.schema)
    with table.update_spec() as spec:
        spec.add_identity("a").add_identity("b")
    table.append(rows)
    expected = {("1.50", "-2.25"): 1, ("1.50", "1.50"): 1, ("-2.25", "1.50"): 1}
    assert counts("--key=a,b", tmp_path / "db/t") == expected


def test_pyiceberg(catalog, tmp_path):
    def rows(start, stop, shift=0):
        ids = range(start, stop)
        return pa.table(
            {
                "id": ids,
                "k": [i % 17 + shift or None for i in ids],
                "p": [f"p {i % 3}" for i in ids],
            }
        )

    table = catalog.create_table("db.t", rows(0, 2).schema)
    pq.write_table(rows(0, 300), tmp_path / "imported.parquet")  # which has no field ids
    table.add_files([(tmp_path / "imported.parquet").as_uri()])
    with table.update_spec() as spec:
        spec.add_identity("p")
    table.append(rows(300, 900))
    table.delete("id >= 400 and id < 500")
    table.upsert(rows(850, 950, shift=100), join_cols=["id"])
    with table.update_schema() as schema:
        schema.rename_column("k", "user")
    back = table.scan().to_arrow().to_pylist()
    expected = Counter((row["user"] and str(row["user"]), row["p"]) for row in back)
    path = tmp_path / "db/t"
    assert counts("--key=user,p", path) == expected
    assert "only the catalog knows" in run("--key=user", path).stderr

    current = Path(table.metadata_location.removeprefix("file://"))
    current.with_name(f"{current.name[:5]}-{uuid.uuid4()}.metadata.json").write_bytes(
        current.read_bytes()
    )
    assert "ambiguous" in error("--key=user", path)
    assert counts("--key=user,p", table.metadata_location) == expected


def test_partition_values_of_every_type(spark):
    columns = {
        "b": "id = 0",
        "f": "float(id - 0.5)",
        "day": "date'1969-12-31' + int(id)",
        "ts": "timestamp_micros(7 - id * 1000000007)",
        "ntz": "timestamp_ntz'1950-01-01 01:02:03.000004' + make_dt_interval(id)",
        "narrow": "cast(id * 2.56 - 1.28 AS decimal(10, 2))",
        "twin": "cast(id AS decimal(10, 2))",
        "wide": "cast(id - 12345678901234567890123.5 AS decimal(30, 3))",
    }
    values = ", ".join(f"if(id < 2, {value}, NULL) AS {name}" for name, value in columns.items())
    spark.sql(
        f"CREATE TABLE ice.db.parted USING iceberg PARTITIONED BY ({', '.join(columns)})"
        f" AS SELECT id, {values} FROM range(3)"
    )
    path = java_table(spark, "ice.db.parted").location().removeprefix("file:")
    check(spark.table("ice.db.parted"), ",".join(columns), path)

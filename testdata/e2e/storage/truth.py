"""Compares auron's counts with Spark's."""

from cli import counts, report, sharded
from pyspark.sql import DataFrame

ROWS = """
SELECT cast(id AS int) id, cast(if(id % 7 = 0, NULL, id % 40) AS int) k, concat('v', id % 13) s,
       element_at(array('a b', 'x=1/%', NULL), cast(id % 3 AS int) + 1) p,
       timestamp'2026-01-01 23:00:00' + make_interval(0, 0, 0, 0, cast(id % 3 AS int)) ts,
       cast(id % 9 / 4 AS decimal(5, 2)) d, named_struct('a', cast(id % 5 AS int), 'b', 'b') st
FROM range({}, {}, 1, 1)
"""
# More rows, for a table in which s has been dropped and added again.
LATER_ROWS = f"SELECT id, k, p, ts, d, struct(st.a, st.b), s FROM ({ROWS.format(6000, 6500)})"


def check(frame: DataFrame, key: str, *args: object, where: str = "true") -> None:
    """Checks the rows of every value of a key, and the rows of every reducer."""
    columns = key.split(",")
    texts = [f"cast({c} AS string)" for c in columns]
    rows = frame.where(where).selectExpr(*texts, f"pmod(hash({key}), 200)").collect()
    expected: dict[tuple[str | None, ...], int] = {}
    loads = [0] * 200
    for *value, reducer in rows:
        expected[tuple(value)] = expected.get(tuple(value), 0) + 1
        loads[reducer] += 1
    flags = (f"--key={key}", *args, *([f"--where={where}"] if where != "true" else []))
    assert counts(*flags) == expected
    found = report(*flags)["keys"][0]
    assert found["shuffle"]["rows"] == loads
    assert found["types"] == [t for _, t in frame.selectExpr(*columns).dtypes]
    assert sharded(*flags)["keys"][0] == found
    sampled = report("--sample=50%", *flags)
    assert sampled["table"]["rows"]["low"] <= len(rows) <= sampled["table"]["rows"]["high"]
    for group in sampled["keys"][0]["top"]:
        assert group["rows"]["low"] <= expected[tuple(group["value"])] <= group["rows"]["high"]
    if len(columns) == 1:  # the whole table's profile has the column, or says why not
        whole = report(*flags[1:])
        same = [k["shuffle"]["rows"] for k in whole["keys"] if k["columns"] == found["columns"]]
        left_out = [c["reason"] for c in whole["overview"]["left_out"] if c["column"] == key]
        reasons = (["is a decimal with a fraction"], ["holds only NULLs"])
        assert same == [loads] or left_out in reasons

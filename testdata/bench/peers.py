"""The queries that people write today to find hot keys, on each peer engine.

Run as a program, it answers one query and prints the rows and the seconds as JSON. The
clock covers the query alone: starting Python and loading the engine are free for a peer.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

TOP = 20

# One row per key, heaviest first: the key's values, then its count where the engine gives one.
Rows = list[list[Any]]
Query = Callable[[], Rows]


def duckdb_group_by(files: str, columns: list[str]) -> Query:
    import duckdb

    keys = ", ".join(columns)
    sql = f"SELECT {keys}, count(*) n FROM read_parquet(?) GROUP BY ALL ORDER BY n DESC LIMIT {TOP}"
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    return lambda: [list(row) for row in db.execute(sql, [files]).fetchall()]


def duckdb_approx_top_k(files: str, columns: list[str]) -> Query:
    import duckdb

    key = columns[0] if len(columns) == 1 else f"({', '.join(columns)})"
    sql = f"SELECT approx_top_k({key}, {TOP}) FROM read_parquet(?)"
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    return lambda: [[str(value)] for value in db.execute(sql, [files]).fetchall()[0][0]]


def polars_group_by(files: str, columns: list[str]) -> Query:
    import polars as pl

    plan = pl.scan_parquet(files).group_by(columns).len().top_k(TOP, by="len")
    return lambda: [
        list(row) for row in plan.collect(engine="streaming").sort("len", descending=True).rows()
    ]


def clickhouse_group_by(files: str, columns: list[str]) -> Query:
    from chdb.session import Session

    keys = ", ".join(columns)
    sql = (
        f"SELECT {keys}, count() n FROM file('{files}', Parquet) "
        f"GROUP BY {keys} ORDER BY n DESC LIMIT {TOP}"
    )
    session = Session()
    session.query("SELECT 1")
    return lambda: json.loads(session.query(sql, "JSONCompact").bytes())["data"]


PEERS: dict[str, Callable[[str, list[str]], Query]] = {
    "DuckDB": duckdb_group_by,
    "DuckDB approx": duckdb_approx_top_k,
    "Polars": polars_group_by,
    "ClickHouse": clickhouse_group_by,
}
# Peers that name keys without counting them.
UNCOUNTED = {"DuckDB approx"}


def main(peer: str, files: str, *columns: str) -> None:
    query = PEERS[peer](files, list(columns))
    start = time.perf_counter()
    rows = query()
    print(json.dumps({"seconds": time.perf_counter() - start, "rows": rows}))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The queries that people write today to find hot keys, on each peer engine.

Run as a program, it answers some questions and prints the rows and the seconds as JSON. The
clock covers the queries alone: starting Python and loading the engine are free for a peer.

Usage: peers.py PEER SECONDS QUESTIONS. After SECONDS, unless that is 0, it is killed.
"""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

TOP = 20

# One row per key, heaviest first: the key's values, then its count where the engine gives one.
Rows = list[list[Any]]
Query = Callable[[], list[Rows]]


class Question(NamedTuple):
    """Which are a key's heaviest values?"""

    table: str  # a folder, or its s3:// URL
    key: str  # columns, separated by commas
    where: str = ""
    kind: str = "parquet"  # or delta, or iceberg

    @property
    def files(self) -> str:
        return f"{self.table}/**/*.parquet"

    @property
    def is_remote(self) -> bool:
        return self.table.startswith("s3://")

    def select(self, what: str, source: str) -> str:
        return f"SELECT {what} FROM {source}" + (self.where and f" WHERE {self.where}")

    def group_by(self, source: str) -> str:
        rows = self.select(f"{self.key}, count(*) n", source)
        return f"{rows} GROUP BY {self.key} ORDER BY n DESC LIMIT {TOP}"


def duckdb_group_by_sql(q: Question) -> str:
    return q.group_by(f"read_parquet('{q.files}')")


def duckdb_query(statements: list[str]) -> Query:
    import duckdb

    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    # Python would need a further package to fetch a timestamp with a zone.
    texts = [f"SELECT COLUMNS(*)::VARCHAR FROM ({sql})" for sql in statements]
    return lambda: [[list(row) for row in db.execute(sql).fetchall()] for sql in texts]


def duckdb_group_by(questions: list[Question]) -> Query:
    return duckdb_query([duckdb_group_by_sql(q) for q in questions])


def duckdb_approx_top_k(questions: list[Question]) -> Query:
    return duckdb_query(
        [
            q.select(f"unnest(approx_top_k(({q.key}), {TOP}))", f"read_parquet('{q.files}')")
            for q in questions
        ]
    )


def polars_counts(q: Question) -> Any:
    """Returns the plan for the rows of every key, in columns k0, k1... and len."""
    import polars as pl

    if q.kind == "delta":
        rows = pl.scan_delta(q.table)
    elif q.kind == "iceberg":
        with open(f"{q.table}/metadata/version-hint.text") as hint:
            rows = pl.scan_iceberg(f"{q.table}/metadata/v{hint.read()}.metadata.json")
    else:
        options = {"aws_allow_http": "true", "aws_region": "us-east-1"} if q.is_remote else None
        rows = pl.scan_parquet(
            q.files, hive_partitioning=True, storage_options=options, credential_provider=None
        )
    if q.where:
        rows = rows.filter(pl.sql_expr(q.where))
    columns = [pl.sql_expr(name).alias(f"k{i}") for i, name in enumerate(q.key.split(","))]
    return rows.group_by(columns).len()


def polars_group_by(questions: list[Question]) -> Query:
    import polars as pl

    for library in {"delta": ["deltalake"], "iceberg": ["pyiceberg.table"]}.get(
        questions[0].kind, []
    ):
        __import__(library)

    def query() -> list[Rows]:
        plans = [polars_counts(q).top_k(TOP, by="len") for q in questions]
        frames = pl.collect_all(plans, engine="streaming")
        return [[list(row) for row in f.sort("len", descending=True).rows()] for f in frames]

    return query


def clickhouse_source(q: Question) -> str:
    if q.is_remote:
        url = q.files.replace("s3:/", os.environ["AWS_ENDPOINT_URL"])
        keys = os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"]
        return f"s3('{url}', '{keys[0]}', '{keys[1]}', Parquet)"
    functions = {"delta": "deltaLakeLocal", "iceberg": "icebergLocal"}
    if q.kind in functions:
        return f"{functions[q.kind]}('{q.table}')"
    return f"file('{q.files}', Parquet)"


def clickhouse_group_by(questions: list[Question]) -> Query:
    from chdb.session import Session

    os.chdir("/")  # it reads Delta and Iceberg tables only from under its working folder
    session = Session()
    session.query("SET output_format_json_quote_decimals = 1")
    statements = [q.group_by(clickhouse_source(q)) for q in questions]
    return lambda: [
        json.loads(session.query(sql, "JSONCompact").bytes().decode(errors="replace"))["data"]
        for sql in statements
    ]


PEERS: dict[str, Callable[[list[Question]], Query]] = {
    "ClickHouse": clickhouse_group_by,
    "DuckDB": duckdb_group_by,
    "DuckDB approx": duckdb_approx_top_k,
    "Polars": polars_group_by,
}
# Peers that name keys without counting them.
UNCOUNTED = {"DuckDB approx"}


def can_answer(peer: str, q: Question) -> bool:
    """DuckDB has to download extensions for anything but local Parquet files."""
    return not peer.startswith("DuckDB") or (q.kind == "parquet" and not q.is_remote)


def main(peer: str, limit: str, questions: str) -> None:
    query = PEERS[peer]([Question(*q) for q in json.loads(questions)])
    signal.setitimer(signal.ITIMER_REAL, float(limit))
    start = time.perf_counter()
    answers = query()
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    print(json.dumps({"seconds": seconds, "answers": answers}, default=str))


if __name__ == "__main__":
    main(*sys.argv[1:])

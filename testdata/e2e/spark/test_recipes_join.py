"""Every join recipe returns the plain join's rows, also on data that auron has not seen."""

import datetime as dt
import itertools
import random
import re
from decimal import Decimal
from typing import NamedTuple

import hostile
import pytest
from languages import LANGUAGES, QUICK, build, plan, rows

HOWS = {
    "inner": "INNER",
    "left": "LEFT",
    "right": "RIGHT",
    "full": "FULL",
    "semi": "LEFT SEMI",
    "anti": "LEFT ANTI",
}

# A hot key's rows on the left and the right: when auron profiles them, and when the recipe runs.
ROLES = [
    ((40, 3), (9, 3)),
    ((3, 40), (3, 9)),
    ((40, 0), (7, 2)),
    ((0, 40), (2, 7)),
    ((40, 2), (8, 0)),
    ((2, 40), (0, 8)),
    ((40, 1), (0, 3)),
    ((1, 40), (3, 0)),
    ((36, 30), (6, 5)),
    ((30, 36), (4, 4)),
]
NULL_ROLE = ((40, 30), (5, 4))


class Pair(NamedTuple):
    """A join's key on each side: its types, its hot values, and its i'th cold one."""

    kinds: tuple
    hot: list
    cold: object


def alike(*kinds):
    hot = hostile.key_values(kinds, len(ROLES))

    def cold(i):
        return [(i + 100.5 if kinds[0] == "double" else b"cold %d" % i, *hot[i % len(hot)][1:])] * 2

    return Pair((kinds, kinds), [(key, key) for key in hot], cold)


def unlike(left, right, hot, cold):
    return Pair(
        ((left,), (right,)), [((a,), (b,)) for a, b in hot], lambda i: [(v,) for v in cold(i)]
    )


def midnight(day):
    """The start of a day in the session's time zone."""
    return dt.datetime.combine(day, dt.time()) - dt.timedelta(hours=5, minutes=45)


DAYS = [dt.date(2026, 1, 1) + dt.timedelta(days=i) for i in range(200)]
PAIRS = {
    "text": alike("string"),
    "double": alike("double"),
    "small": alike("string", "binary", "boolean", "tinyint", "smallint"),
    "numbers": alike("string", "int", "bigint", "float", "decimal"),
    "times": alike("string", "wide", "date", "timestamp", "ntz"),
    "nulls": unlike("int", "int", [], lambda i: (i, i)),
    "junk-int": unlike(
        "string",
        "int",
        [
            (b"7", 7),
            (b"8", 8),
            (b" 007", 7),
            (b"u1", 9),
            (b"7.9", 10),
            (b"", 11),
            (b"4294967303", 12),
        ],
        lambda i: (b"%d" % (i + 100), i + 100),
    ),
    "bigint-double": unlike(
        "bigint",
        "double",
        [(2**53 + 1, 2.0**53), (0, 0.0), (2**53, 2.0**53), (7, 7.5)],
        lambda i: (i + 100, i + 100.0),
    ),
    "decimal-int": unlike(
        "decimal",
        "int",
        [(Decimal(7), 7), (Decimal(0), 0), (Decimal("7.5"), 2**31 - 1)],
        lambda i: (Decimal(i + 100), i + 100),
    ),
    "date-timestamp": unlike(
        "date",
        "timestamp",
        [(day, midnight(day)) for day in DAYS[:4]],
        lambda i: (DAYS[i + 10], midnight(DAYS[i + 10])),
    ),
}


class Case(NamedTuple):
    remedy: str
    how: str
    pair: str
    null_safe: bool = False
    flags: tuple = ()
    # What the plain query reads in place of each table.
    left: str = "plain_left"
    right: str = "plain_right"

    def __str__(self):
        return "-".join(
            [*self[:3], *["nullsafe"] * self.null_safe, *["filtered"] * bool(self.flags)]
        )


def cases():
    """Each remedy with each type of join that allows it. The keys take turns."""
    pairs = itertools.cycle(["text", "double", "small", "numbers", "times"])
    for remedy, null_safe in [
        ("none", False),
        ("broadcast", False),
        ("bypass_nulls", False),
        ("split_broadcast", False),
        ("split_broadcast", True),
        ("salt", False),
        ("salt", True),
    ]:
        for how in HOWS:
            if how != "full" or remedy not in ("broadcast", "salt"):
                yield Case(remedy, how, next(pairs), null_safe)
    yield Case("aqe", "left", "text")
    yield Case("salt", "right", "nulls")
    yield Case("filter", "inner", "nulls")
    yield Case("bypass_nulls", "left", "junk-int")
    yield Case("split_broadcast", "full", "junk-int", True)
    yield Case("salt", "inner", "junk-int")
    yield Case("salt", "left", "bigint-double")
    yield Case("split_broadcast", "right", "decimal-int")
    yield Case("salt", "inner", "date-timestamp")
    yield Case(
        "salt",
        "left",
        "text",
        flags=("--left-where", "v > 0 AND `k${x}` <> '${x}'", "--right-where", "v IS NOT NULL"),
        left="(SELECT * FROM plain_left WHERE v > 0 AND c0 IS NOT NULL)",
        right="(SELECT * FROM plain_right WHERE v IS NOT NULL)",
    )
    yield Case(
        "filter",
        "left",
        "text",
        flags=("--drop-rows",),
        left="(SELECT * FROM plain_left WHERE c0 NOT IN ('', 'NULL'))",
    )


CASES = list(cases())


def names(pair, side):
    count = len(PAIRS[pair].kinds[side])
    return hostile.NAMES[:count] if side == 0 else hostile.NAMES[::-1][:count]


@pytest.fixture(scope="module", autouse=True)
def quick(conf):
    with conf(QUICK):
        yield


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """The paths of each pair's tables, as they are profiled and as they are later."""
    folder, paths = tmp_path_factory.mktemp("join"), {}
    for seed, (name, pair) in enumerate(PAIRS.items()):
        rng, width = random.Random(seed), len(pair.kinds[0])
        roles = rng.sample(ROLES, len(ROLES)) if len(pair.hot) == len(ROLES) else ROLES
        hot = [*zip(pair.hot, roles, strict=False), ([(None,) * width] * 2, NULL_ROLE)]
        if width > 1:
            hot.append(([(*pair.hot[0][0][:-1], None)] * 2, NULL_ROLE))
        for when, side in itertools.product(range(2), repeat=2):
            counts = {pair.cold(i)[side]: rng.choice([0, 1, 1, 2]) for i in range(60)}
            counts |= {key[side]: role[when][side] for key, role in hot}
            path = folder / name / str(when) / ["orders", "users"][side]
            paths[name, when, side] = hostile.write(
                path, names(name, side), pair.kinds[side], counts, rng.random()
            )
    return paths


@pytest.fixture(scope="module")
def recipes(spark, spark_version, auron, tables, tmp_path_factory):
    def command(case):
        on = zip(names(case.pair, 0), names(case.pair, 1), strict=True)
        return [
            *["join", tables[case.pair, 0, 0], tables[case.pair, 0, 1], "--how", case.how],
            *["--on", ",".join(f"{hostile.quoted(a)}={hostile.quoted(b)}" for a, b in on)],
            *["--left-row-bytes=100", "--right-row-bytes=100", "--target-size=1500"],
            *["--spark-version", spark_version, "--remedy", case.remedy, *case.flags],
            f"--null-safe={case.null_safe}",
        ]

    return build(
        spark, auron, tmp_path_factory.mktemp("join_scala"), {c: command(c) for c in CASES}
    )


@pytest.fixture(scope="module")
def frames(spark, tables):
    return {
        (pair, side): spark.read.parquet(str(path))
        for (pair, when, side), path in tables.items()
        if when
    }


def plain_join(spark, spark_version, case, left, right):
    """The key's columns are renamed, so that this query needs no escaping."""
    columns = [f"c{i}" for i in range(len(names(case.pair, 0)))]
    for view, table in ("plain_left", left), ("plain_right", right):
        table.toDF(*columns, *table.columns[len(columns) :]).createOrReplaceTempView(view)
    # Spark 4 fails on a string that is no number, so there the recipe promises try_cast.
    cast = "try_cast({} AS bigint)" if case.pair == "junk-int" and spark_version == "4" else "{}"
    on = " AND ".join(
        f"{cast.format('a.' + c)} {'<=>' if case.null_safe else '='} b.{c}" for c in columns
    )
    return spark.sql(f"SELECT * FROM {case.left} a {HOWS[case.how]} JOIN {case.right} b ON {on}")


@pytest.mark.parametrize("case", CASES, ids=str)
def test_returns_the_plain_rows(spark, spark_version, recipes, frames, case):
    left, right = frames[case.pair, 0], frames[case.pair, 1]
    want = rows(plain_join(spark, spark_version, case, left, right))
    assert max(want.values()) > 1, "the result should hold duplicates"
    columns = left.dtypes + ([] if case.how in ("semi", "anti") else right.dtypes)
    for language in LANGUAGES:
        got = recipes[case].frame(language, orders=left, users=right)
        assert got.dtypes == columns, language
        assert rows(got) == want, language


@pytest.mark.parametrize(
    "case", [c for c in CASES if c.pair in ("text", "nulls") or c.how == "full"], ids=str
)
def test_spark_plans_what_the_remedy_says(recipes, frames, case):
    for language in LANGUAGES:
        steps = plan(
            recipes[case].frame(language, orders=frames[case.pair, 0], users=frames[case.pair, 1])
        )
        assert "NestedLoop" not in steps and "Cartesian" not in steps, language
        assert ("BroadcastHashJoin" in steps) == ("broadcast" in case.remedy), language
        assert steps.count("SortMergeJoin") == (case.remedy != "broadcast"), language
        if case.remedy == "salt":  # a key of the join, and so of its shuffles
            assert re.search(r"SortMergeJoin \[.*_salt_2#\d+\], ", steps, re.DOTALL), language

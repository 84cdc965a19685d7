"""Key values and column names that break careless code, and seeded random tables of them."""

import datetime as dt
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

INF, NAN = float("inf"), float("nan")
DAY, MOMENT = dt.date, dt.datetime

STRINGS = [
    b'it\'s "quoted" \'\'\'"""',
    b"back\\slash \\u0022 \\n 100% ends in \\",
    b"${spark.app.name} ${x} $${env:HOME}",
    b"two\nlines\r\t\x00\x1b[31m",
    b"*/ /* -- ; /*/",
    b"",
    "天地 \U0001f600 \u2028\u202e\ufeff \U000e0001".encode(),
    b"not \xff\xfe UTF-8",
    b"NULL",
    b" {left} %s `tick` ",
]

# Each type's values. The first of a float's stands for both zeros.
VALUES = {
    "string": (pa.string(), STRINGS),
    "binary": (pa.binary(), STRINGS),
    "boolean": (pa.bool_(), [True, False]),
    "tinyint": (pa.int8(), [-128, 127, 0]),
    "smallint": (pa.int16(), [-32768, 32767, -1]),
    "int": (pa.int32(), [-(2**31), 2**31 - 1, 0, 7]),
    "bigint": (pa.int64(), [-(2**63), 2**63 - 1, 4268348961309240666, 4268348961309241004]),
    "float": (pa.float32(), [0.0, NAN, 0.1, -INF, 3.4028235e38, 1e-45]),
    "double": (
        pa.float64(),
        [0.0, NAN, 0.1, INF, -INF, 5e-324, 1.7976931348623157e308, -1e16, 7, 2.5],
    ),
    "decimal": (pa.decimal128(9, 2), [Decimal("-0.01"), Decimal("9999999.99"), Decimal(0)]),
    "wide": (pa.decimal128(38, 10), [Decimal("9" * 28 + "." + "9" * 10), Decimal("-1E-10")]),
    "date": (pa.date32(), [DAY(1, 1, 1), DAY(9999, 12, 31), DAY(1970, 1, 1), DAY(2024, 2, 29)]),
    "timestamp": (
        pa.timestamp("us", "UTC"),
        [MOMENT(1969, 12, 31, 23, 59, 59, 999999), MOMENT(2026, 3, 29, 1, 30)],
    ),
    "ntz": (pa.timestamp("us"), [MOMENT(1970, 1, 1), MOMENT(2026, 3, 29, 2, 30, 0, 1)]),
}

NAMES = ["k${x}", "a`b.c", "*/ 'q\"\\", "line\nbreak", "select", "1e3", "ключ", "two words"]

# Columns that a recipe might take for its own helpers and aliases.
DECOYS = ["auron_left_salt", "AURON_RIGHT_SALT", "auron_key_1", "auron_salt", "auron_route", "h"]


def quoted(name):
    return "`" + name.replace("`", "``") + "`"


def key_values(kinds, count):
    """Returns distinct keys that between them hold every value of each type."""
    keys = [tuple(VALUES[k][1][i % len(VALUES[k][1])] for k in kinds) for i in range(count)]
    return list(dict.fromkeys(keys))


def column(kind, values, rng):
    arrow = VALUES[kind][0]
    if kind == "string":
        return pa.array(values, pa.binary()).view(arrow)
    if pa.types.is_floating(arrow):
        values = [rng.choice([0.0, -0.0]) if v == 0 else v for v in values]
    return pa.array(values, arrow)


def write(path, names, kinds, counts, seed):
    """Writes so many rows of each key, among them exact duplicates, in a random order.

    The row groups are tiny, so that Parquet's filters get every chance to skip one wrongly.
    """
    rng = random.Random(seed)
    keys = [key for key, count in counts.items() for _ in range(count)]
    rng.shuffle(keys)
    v = [rng.choice([None, *range(9)]) for _ in keys]
    columns = {
        n: column(k, [key[i] for key in keys], rng)
        for i, (n, k) in enumerate(zip(names, kinds, strict=True))
    }
    columns["v"] = pa.array(v, pa.int32())
    columns |= {name: pa.array([1] * len(keys), pa.int8()) for name in DECOYS}
    columns["l"] = columns["t"] = pa.array([{"v": 1, "r": x} for x in v])
    columns["attrs"] = pa.array([[("a", x)] for x in v], pa.map_(pa.string(), pa.int32()))
    path.mkdir(parents=True)
    pq.write_table(pa.table(columns), path / "part-0.parquet", row_group_size=64)
    return path

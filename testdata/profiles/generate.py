"""Wrote the version-1 profiles here, which every later release must open. Do not run it again
for a released version: give a new one files of its own.

Usage: generate.py AURON
"""

import datetime
import decimal
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).resolve().parent
TABLES = Path("/tmp/auron-fixture")  # a profile records where its table was


def auron(*args: str) -> None:
    subprocess.run([Path(sys.argv[1]).resolve(), *args], cwd=TABLES, check=True)


TABLES.mkdir()
for day in (1, 2):
    folder, rows = TABLES / f"orders/dt={day}", range(100)
    folder.mkdir(parents=True)
    columns = {
        "user_id": [0 if i < 60 else None if i < 70 else i for i in rows],
        "country": ["US" if i % 4 else "Türkiye" for i in rows],
        "day": [datetime.date(2026, 12, day) for _ in rows],
        "price": pa.array([decimal.Decimal(i % 2) / 4 for i in rows], pa.decimal128(30, 2)),
    }
    pq.write_table(pa.table(columns), folder / "part.parquet", row_group_size=50)
    keys = ["--key=user_id", "--key=country,day,price"]
    auron("sketch", f"orders/dt={day}", *keys, "-o", f"{day}.auron")
auron("merge", "1.auron", "2.auron", "-o", str(HERE / "v1.auron"))

# Too many keys to name: -1 has 9,000 rows at the start, and 140,000 others have one each.
ids = pa.table({"id": [-1] * 9000 + list(range(140_000))})
pq.write_table(ids, TABLES / "ids.parquet", row_group_size=10_000)
auron("sketch", "ids.parquet", "--key=id", "--exact", "-o", str(HERE / "v1-large.auron"))
auron("sketch", "ids.parquet", "--key=id", "--sample=5%", "-o", str(HERE / "v1-sampled.auron"))
shutil.rmtree(TABLES)

"""Writes the small tables that the library's examples read. Every other order is a guest's."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def write(name: str, **columns: list[int]) -> None:
    path = Path(__file__).parent / name
    path.parent.mkdir(exist_ok=True)
    encodings = dict.fromkeys(columns, "DELTA_BINARY_PACKED")
    pq.write_table(pa.table(columns), path, use_dictionary=False, column_encoding=encodings)


for day in 1, 2:
    ids = list(range(5000 * (day - 1), 5000 * day))
    users = [0] * 2500 + [1 + n % 1000 for n in range(2500)]
    write(f"orders/day-{day}.parquet", order_id=ids, user_id=users)
write("users/users.parquet", user_id=list(range(1, 2001)))

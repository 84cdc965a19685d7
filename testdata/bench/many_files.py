"""Writes a table of very many files, as hard links to a few.

Usage: many_files.py FOLDER FORM FILES
"""

import json
import os
import random
import shutil
import struct
import sys
import uuid
import zlib
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

ROWS, KEYS = 20_000, 100
# A file system allows only so many links to one file.
LINKS = 50_000
SEED = 20270102


def link_files(folder: Path, files: int, in_folder: int) -> list[Path]:
    """Names the files as Spark does, in partitions of so many, or in none if that is zero."""
    draw, paths = random.Random(SEED), list[Path]()
    for i in range(files):
        name = f"part-{i:05}-{uuid.UUID(int=draw.getrandbits(128))}-c000.snappy.parquet"
        path = folder / (f"part={i // in_folder}" if in_folder else "") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if i % LINKS == 0:
            pq.write_table(pa.table({"k": [row % KEYS for row in range(ROWS)]}), path)
        else:
            os.link(paths[i - i % LINKS], path)
        paths.append(path)
    return paths


def deletion_vector(path: Path) -> dict[str, object]:
    """Writes a vector that deletes one row in twenty, and returns what a Delta log says of it."""
    rows = range(0, ROWS, 20)
    bitmap = struct.pack(f"<IIHHI{len(rows)}H", 12346, 1, 0, len(rows) - 1, 16, *rows)
    data = struct.pack("<IQI", 1681511377, 1, 0) + bitmap
    path.write_bytes(struct.pack(">BI", 1, len(data)) + data + struct.pack(">I", zlib.crc32(data)))
    where = {"storageType": "p", "pathOrInlineDv": path.name, "offset": 1}
    return where | {"sizeInBytes": len(data), "cardinality": len(rows)}


def delta(folder: Path, files: int) -> None:
    """Writes a checkpoint of half the files and a commit of the rest. Each has deleted rows."""
    from deltalake import DeltaTable

    paths = link_files(folder, files, 0)
    vector = deletion_vector(folder / "deleted.bin")
    field = {"name": "k", "type": "long", "nullable": True, "metadata": {}}
    features = {f"{role}Features": ["deletionVectors"] for role in ("reader", "writer")}
    metadata = {
        "id": str(uuid.UUID(int=SEED)),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": [field]}),
        "partitionColumns": [],
        "configuration": {},
    }
    common = {"partitionValues": {}, "modificationTime": 0, "dataChange": True}
    actions: list[dict[str, object]] = [
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7} | features},
        {"metaData": metadata},
    ]
    for path in paths:
        add = {"path": path.name, "size": path.stat().st_size, "deletionVector": vector}
        actions.append({"add": common | add})
    (log := folder / "_delta_log").mkdir()
    for version, some in enumerate([actions[: files // 2], actions[files // 2 :]]):
        (log / f"{version:020}.json").write_text("".join(json.dumps(a) + "\n" for a in some))
        if version == 0:
            DeltaTable(folder).create_checkpoint()


def iceberg(folder: Path, files: int) -> None:
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog("bench", uri="sqlite:///:memory:", warehouse=folder.as_uri())
    catalog.create_namespace("bench")
    table = catalog.create_table("bench.t", pa.schema({"k": pa.int64()}), folder.as_uri())
    paths = link_files(folder / "data", files, 0)
    table.add_files([path.as_uri() for path in paths], check_duplicate_files=False)


FORMS: dict[str, Callable[[Path, int], object]] = {
    "folder": lambda folder, files: link_files(folder, files, 0),
    "partitions": lambda folder, files: link_files(folder, files, 10),
    "delta": delta,
    "iceberg": iceberg,
}

if __name__ == "__main__":
    folder, form, files = Path(sys.argv[1]).absolute(), sys.argv[2], int(sys.argv[3])
    if not (done := folder.with_suffix(".done")).exists():
        shutil.rmtree(folder, ignore_errors=True)
        FORMS[form](folder, files)
        done.touch()

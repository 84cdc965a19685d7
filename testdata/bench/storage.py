"""Measures scans of a real S3 server through a proxy that adds 30 ms to every request.

Exits with 1 if a report differs from the local one or a target is missed.
Run testdata/e2e/storage/install first.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

sys.path.append(str(Path(__file__).parent.parent / "e2e/storage"))

from servers import S3, Proxy

DELAY, RUNS = 0.030, 3
MOST_BYTES, LEAST_SPEEDUP, MOST_MIB, MOST_START = 1.2, 20, 256, 0.030
# Each shape has files, folders, rows in a file, and rows in a row group.
SHAPES = {
    "1,000 small files": (1000, 1, 5_000, 5_000),
    "1,000 files in 1,000 folders": (1000, 1000, 5_000, 5_000),
    "8 large files": (8, 1, 4_000_000, 1_000_000),
}


def write(root: Path, files: int, folders: int, rows: int, group: int) -> int:
    """Writes a table, and returns the bytes of its footers and of the chunks of the key."""
    random, needed = np.random.default_rng(1), 0
    for i in range(files):
        path = root / f"p={i % folders}" / f"{i}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        columns = {
            "amount": random.random(rows),
            "user_id": random.zipf(1.1, rows),
            "page": pa.array(random.integers(0, 1000, rows)).cast("string"),
        }
        pq.write_table(pa.table(columns), path, row_group_size=group)
        footer = pq.read_metadata(path)
        groups = map(footer.row_group, range(footer.num_row_groups))
        needed += footer.serialized_size + sum(g.column(1).total_compressed_size for g in groups)
    return needed


def scan(auron: str, table: object, env: dict[str, str]) -> tuple[float, float, Any]:
    """Returns a scan's seconds, its peak MiB and its keys."""
    command = [auron, "skew", "--key=user_id", "--format=json", str(table)]
    env = env | {"AWS_EC2_METADATA_DISABLED": "true"}
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as out, subprocess.Popen(command, env=env, stdout=out) as process:
        while process.poll() is None:  # wait4 would report this program's own, larger, peak
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed")
        out.seek(0)
        return seconds, peak / 1024, json.load(out)["keys"]


def start_up(auron: str) -> float:
    start = time.perf_counter()
    subprocess.run([auron, "--version"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure(auron: str, s3: S3, name: str, root: Path) -> bool:
    """Prints a shape's row, and reports whether it meets the targets."""
    needed = write(root, *SHAPES[name])
    url = s3.upload(root, root.name)
    os.sync()
    with Proxy(s3, f"-delay={DELAY}s") as proxy:
        runs = [scan(auron, url, proxy.environment) for _ in range(RUNS)]
        counts = proxy.counts()
    seconds, mib = statistics.median(r[0] for r in runs), max(r[1] for r in runs)
    requests, ratio = counts["requests"] // RUNS, counts["ranged_bytes"] / RUNS / needed
    speedup = requests * DELAY / seconds
    print(f"| {name} | {ratio:.2f}x | {requests:,} | {requests * DELAY:.1f} s ", end="")
    print(f"| {seconds:.2f} s | {speedup:.0f}x | {mib:.0f} MiB |", flush=True)
    same = all(r[2] == scan(auron, root, {})[2] for r in runs)
    fast = speedup >= LEAST_SPEEDUP or SHAPES[name][0] < 1000
    return same and fast and ratio <= MOST_BYTES and mib <= MOST_MIB


def main(auron: str) -> int:
    started = statistics.median(start_up(auron) for _ in range(50))
    print(f"auron --version: {started * 1000:.1f} ms\n")
    print("| Table | Bytes fetched | Requests | Serial | Time | Speed-up | Peak memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        s3 = S3(stack, folder)
        met = [measure(auron, s3, name, folder / f"t{i}") for i, name in enumerate(SHAPES)]
    return 0 if all(met) and started < MOST_START else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

"""Times a full scan beside the peers, checks that the answers agree, and prints a table.

Exits with 1 if an answer differs or a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from peers import PEERS, UNCOUNTED, Rows

HERE = Path(__file__).parent
SHAPES: dict[str, list[str]] = {
    "string, 200 values": ["country"],
    "int32, Zipf over 50k": ["merchant_id"],
    "int64, Zipf over 20M": ["user_id"],
    "int64, unique": ["order_id"],
    "32-byte string, Zipf over 30M": ["session_id"],
    "composite of the first two": ["country", "merchant_id"],
}
TABLES = [f"{w}-{c}" for c in ("snappy", "zstd") for w in ("pyarrow", "duckdb", "polars", "spark")]
LEAST_MEAN, LEAST_RATIO, MOST_MIB = 3.0, 1.5, 256
# A peer is run again only if its first time is within this factor of the best.
CONTENDER = 1.3


@dataclass
class Run:
    seconds: float
    mib: float
    report: Any


class PeerTime(NamedTuple):
    query: float  # what the targets are judged by
    process: float


def run_auron(*command: str) -> Run:
    """Runs auron and times the whole process."""
    start = time.perf_counter()
    with subprocess.Popen([*command, "--format", "json"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(command)} failed")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Run(seconds, usage.ru_maxrss / unit, json.loads(output))


def run_peer(peer: str, folder: Path, columns: list[str]) -> tuple[PeerTime, Rows]:
    command = [sys.executable, str(HERE / "peers.py"), peer, f"{folder}/*.parquet", *columns]
    start = time.perf_counter()
    result = json.loads(subprocess.check_output(command))
    return PeerTime(result["seconds"], time.perf_counter() - start), result["rows"]


def disagreement(report: Any, rows: Rows) -> str | None:
    """Compares auron's heaviest keys with a peer's exact ones."""
    key = report["keys"][0]
    listed = {tuple(group["value"]): group["rows"] for group in key["top"]}
    for (*values, count), group in zip(rows, key["top"], strict=False):
        if not group["rows"]["low"] <= int(count) <= group["rows"]["high"]:
            return f"a key of {count} rows stands where auron has {group}"
        found = listed.get(tuple(None if v is None else str(v) for v in values))
        # Keys that tie with the last one listed may differ.
        if int(count) > int(rows[-1][-1]) and not (
            found and found["low"] <= int(count) <= found["high"]
        ):
            return f"{values} has {count} rows, and auron gives {found}"
    return None if len(key["top"]) >= len(rows) else "auron lists too few keys"


def compare(
    auron: str, folder: Path, columns: list[str], repeats: int
) -> tuple[Run, dict[str, PeerTime]]:
    """Returns auron's best run, and each peer's best time."""
    command = [auron, "skew", "--key", ",".join(columns), str(folder)]
    runs = [run_auron(*command)]  # this also brings the files into the page cache
    times = {}
    for peer in PEERS:
        times[peer], rows = run_peer(peer, folder, columns)
        if peer not in UNCOUNTED and (problem := disagreement(runs[0].report, rows)):
            sys.exit(f"{folder.name} {columns}: {peer} disagrees: {problem}")
    cutoff = CONTENDER * min(times.values()).query
    contenders = [peer for peer in PEERS if times[peer].query < cutoff]
    runs.append(run_auron(*command))
    for _ in range(repeats - 1):
        runs.append(run_auron(*command))
        for peer in contenders:
            times[peer] = min(times[peer], run_peer(peer, folder, columns)[0])
    best = min(runs[1:], key=lambda run: run.seconds)
    best.mib = max(run.mib for run in runs)
    return best, times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    for name in args.tables:
        write = [str(HERE / "tables.py"), str(args.cache), str(args.rows), *name.split("-")]
        subprocess.run([sys.executable, *write], check=True, stdout=sys.stderr)
    print("| Table | Key | auron, s | MiB | Fastest peer | Peer, s | Ratio |")
    print("|---|---|--:|--:|---|--:|--:|")
    ratios, peak = [], 0.0
    against: dict[str, list[float]] = defaultdict(list)
    for name in args.tables:
        for shape, columns in SHAPES.items():
            folder = args.cache / str(args.rows) / name
            run, times = compare(args.auron, folder, columns, args.repeats)
            peer = min(times, key=times.__getitem__)
            seconds = times[peer].query
            ratios.append(seconds / run.seconds)
            for other, taken in times.items():
                against[f"{other} alone"].append(taken.query / run.seconds)
            whole = min(taken.process for taken in times.values())
            against["the fastest peer's whole process"].append(whole / run.seconds)
            peak = max(peak, run.mib)
            print(
                f"| {name} | {shape} | {run.seconds:.3f} | {run.mib:.0f} "
                f"| {peer} | {seconds:.3f} | {ratios[-1]:.1f} |",
                flush=True,
            )
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean {mean:.2f}x, least {min(ratios):.2f}x, peak {peak:.0f} MiB")
    for peer, each in against.items():
        print(f"Against {peer}: {statistics.geometric_mean(each):.2f}x")
    if mean < LEAST_MEAN or min(ratios) < LEAST_RATIO or peak >= MOST_MIB:
        sys.exit(f"Missed a target: {LEAST_MEAN}x, {LEAST_RATIO}x on each, under {MOST_MIB} MiB")


if __name__ == "__main__":
    main()

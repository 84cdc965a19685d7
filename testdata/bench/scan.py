"""Times a full scan beside the peers, checks that the answers agree, and prints tables.

Exits with 1 if an answer differs or a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from agreement import top_problems
from peers import UNCOUNTED, Question, Rows
from timing import HERE, PeerRun, Run, best_of, race, run_process, script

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


def run_auron(*command: str) -> Run:
    """Runs auron and times the whole process."""
    return run_process(*command, "--format", "json")


def disagreement(report: Any, rows: Rows) -> str | None:
    """Compares auron's heaviest keys with a peer's exact ones."""
    return next(top_problems(report["keys"][0], rows), None)


def compare(
    auron: str, folder: Path, columns: list[str], repeats: int
) -> tuple[Run, dict[str, PeerRun]]:
    """Returns auron's best run, and each peer's."""
    q = Question(str(folder.resolve()), ",".join(columns))
    best, peers = race(lambda: run_auron(auron, "skew", "--key", q.key, q.table), [q], repeats)
    for peer, run in peers.items():
        if peer not in UNCOUNTED and (problem := disagreement(best.report, run.answers[0])):
            sys.exit(f"{folder.name} {columns}: {peer} disagrees: {problem}")
    return best, peers


@dataclass
class Case:
    table: str
    shape: str
    run: Run
    peers: dict[str, PeerRun]
    floor: float  # the seconds that it takes only to decode the key

    @property
    def peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    @property
    def peer_seconds(self) -> float:
        return self.peers[self.peer].query

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.run.seconds


def measure(args: argparse.Namespace, floor: str, table: str, shape: str) -> Case:
    folder = args.cache / str(args.rows) / table
    run, peers = compare(args.auron, folder, SHAPES[shape], args.repeats)
    decoded = best_of(
        [run_process(floor, str(folder), *SHAPES[shape]) for _ in range(args.repeats)]
    )
    if decoded.report != run.report["table"]["rows"]["estimate"]:
        sys.exit(f"{table} {shape}: the floor decoded {decoded.report} rows")
    case = Case(table, shape, run, peers, decoded.seconds)
    print(f"{table}, {shape}: {case.ratio:.2f}x {case.peer}", file=sys.stderr)
    return case


def mean(cases: list[Case], ratio: Callable[[Case], float]) -> str:
    return f"{geometric_mean(map(ratio, cases)):.1f}x"


def print_table(head: list[str], rows: Iterable[list[str]]) -> None:
    rule = ["---", *["--:"] * (len(head) - 1)]
    print(*(f"| {' | '.join(row)} |" for row in [head, rule, *rows]), sep="\n", end="\n\n")


def shape_row(name: str, cases: list[Case]) -> list[str]:
    return [
        name,
        mean(cases, lambda c: c.ratio),
        f"{min(c.ratio for c in cases):.1f}x",
        mean(cases, lambda c: c.run.seconds / c.floor),
        mean(cases, lambda c: c.peer_seconds / c.floor),
        f"{max(c.run.mib for c in cases):.0f} MiB",
        Counter(c.peer for c in cases).most_common(1)[0][0],
    ]


def print_tables(cases: list[Case]) -> None:
    """Prints the tables of docs/performance.md."""

    def against(peer: str) -> list[str]:
        return [peer, mean(cases, lambda c: c.peers[peer].query / c.run.seconds)]

    def seconds(table: str) -> list[str]:
        times = [(c.run.seconds, c.floor, c.peer_seconds) for c in cases if c.table == table]
        return [
            table.replace("-", ", "),
            *(" / ".join(f"{1e3 * t:.0f}" for t in each) for each in times),
        ]

    print_table(
        ["Key", "Ratio", "Least", "Time over floor", "Ratio at floor", "Memory", "Fastest peer"],
        [
            *(shape_row(shape, [c for c in cases if c.shape == shape]) for shape in SHAPES),
            shape_row("All", cases),
        ],
    )
    whole = mean(cases, lambda c: min(p.process for p in c.peers.values()) / c.run.seconds)
    print_table(
        ["Against", "auron is faster by"],
        [
            ["The fastest peer in each case", mean(cases, lambda c: c.ratio)],
            ["The same, counting the peer's start-up as auron's is counted", whole],
            *map(against, cases[0].peers),
        ],
    )
    print_table(["Writer, codec", *SHAPES], map(seconds, dict.fromkeys(c.table for c in cases)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("auron")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    for name in args.tables:
        write = script("tables.py", str(args.cache), str(args.rows), *name.split("-"))
        subprocess.run(write, check=True, stdout=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        floor = f"{folder}/floor"
        subprocess.run(["go", "build", "-o", floor, "./floor"], cwd=HERE, check=True)
        cases = [measure(args, floor, table, shape) for table in args.tables for shape in SHAPES]
    print_tables(cases)
    ratios, peak = [c.ratio for c in cases], max(c.run.mib for c in cases)
    overall = geometric_mean(ratios)
    print(f"Geometric mean {overall:.2f}x, least {min(ratios):.2f}x, peak {peak:.0f} MiB")
    if overall < LEAST_MEAN or min(ratios) < LEAST_RATIO or peak >= MOST_MIB:
        sys.exit(f"Missed a target: {LEAST_MEAN}x, {LEAST_RATIO}x on each, under {MOST_MIB} MiB")


if __name__ == "__main__":
    main()

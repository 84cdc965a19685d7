"""Times auron beside the peers."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from peers import PEERS, Question, Rows, can_answer

HERE = Path(__file__).resolve().parent
# A peer is run again only if its first time is within this factor of the best.
CONTENDER = 1.3


@dataclass
class Run:
    seconds: float
    mib: float
    output: bytes

    @property
    def report(self) -> Any:
        return json.loads(self.output)


@dataclass(order=True)
class PeerRun:
    query: float  # the seconds that targets are judged by
    process: float
    answers: list[Rows] = field(compare=False)


def script(name: str, *arguments: str) -> list[str]:
    """Returns the command for a script. Importing its libraries would spoil run_process's peaks."""
    return [sys.executable, str(HERE / name), *arguments]


def run_process(*command: str) -> Run:
    """Times a whole process. Its peak memory reads no lower than this program's."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(command)} failed")
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Run(seconds, usage.ru_maxrss / unit, output)


def best_of(runs: list[Run]) -> Run:
    """Returns the quickest run, with the peak memory of any."""
    best = min(runs, key=lambda run: run.seconds)
    return Run(best.seconds, max(run.mib for run in runs), best.output)


def run_peer(peer: str, questions: list[Question], limit: float = 0) -> PeerRun | None:
    """Asks a peer in a new process. It returns None if the queries outlast a limit in seconds."""
    start = time.perf_counter()
    command = script("peers.py", peer, str(limit), json.dumps(questions))
    process = subprocess.run(command, stdout=subprocess.PIPE)
    if process.returncode == -signal.SIGALRM:
        return None
    process.check_returncode()
    result = json.loads(process.stdout)
    return PeerRun(result["seconds"], time.perf_counter() - start, result["answers"])


def race(
    run_auron: Callable[[], Run], questions: list[Question], repeats: int, finish: bool = True
) -> tuple[Run, dict[str, PeerRun]]:
    """Returns auron's best run, and each peer's.

    Unless all are to finish, a peer is stopped and left out once it cannot be a contender.
    """
    run_auron()  # this brings the files into the page cache
    peers: dict[str, PeerRun] = {}
    for peer in PEERS:
        limit = 0 if finish or not peers else CONTENDER * min(peers.values()).query
        if can_answer(peer, questions[0]) and (run := run_peer(peer, questions, limit)):
            peers[peer] = run
    contenders = [p for p in peers if peers[p].query < CONTENDER * min(peers.values()).query]
    runs = [run_auron()]
    for _ in range(repeats - 1):
        runs.append(run_auron())
        for peer in contenders:
            peers[peer] = min(peers[peer], run_peer(peer, questions) or peers[peer])
    return best_of(runs), peers

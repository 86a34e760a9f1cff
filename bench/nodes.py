"""Measures a cluster's delays, and what its shared live list costs. Needs `websockets`; see docs/cluster.md."""

import itertools
import json
import random
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from rig import BOARDS, START_LIMIT_S, Figures, Rig, Server, Settings, show
from websockets.sync.client import connect

RUNS = 5


class Player:
    def __init__(self, rig: Rig, node: Server, token: str = "") -> None:
        self.socket = rig.enter_context(connect(f"ws://127.0.0.1:{node.port}/ws", proxy=None, close_timeout=0))
        self.welcome = self.ask("hello", "welcome", token=token)

    def ask(self, kind: str, *answers: str, **fields: object) -> Figures:
        self.socket.send(json.dumps({"type": kind} | fields))
        return dict(next(message for message in map(json.loads, self.socket) if message["type"] in answers))

    def begin(self) -> str:
        """Plays until there is a score, and returns the session's code."""
        session = str(self.ask("create", "snapshot", game="2048")["session"])
        self.ask("start", "status")
        moves = itertools.cycle(["left", "down", "right", "up"])
        while not self.ask("move", "diff", "blocked", dir=next(moves)).get("score"):
            pass
        return session


def cluster(rig: Rig, size: int) -> tuple[Server, list[Server]]:
    store = rig.valkey("--appendfsync", "always")
    return store, [rig.gridcade(f"redis://127.0.0.1:{store.port}") for _ in range(size)]


def seconds_until(done: Callable[[], bool]) -> float:
    began = time.monotonic()
    while not done():
        if time.monotonic() > began + START_LIMIT_S:
            raise SystemExit("it never happened")
        time.sleep(0.005)
    return time.monotonic() - began


def failover(settings: Settings, how: signal.Signals) -> float:
    """From the signal to the player's snapshot on another node."""
    with Rig(settings) as rig:
        _, (old, new) = cluster(rig, 2)
        player = Player(rig, old)
        session, back = player.begin(), Player(rig, new, player.welcome["token"])
        time.sleep(random.uniform(0.6, 1))
        old.process.send_signal(how)
        # A node that is stopping may still serve its player, until it closes the socket.
        closing = seconds_until(lambda: how != signal.SIGTERM or player.socket.close_code is not None)
        return closing + seconds_until(lambda: "state" in back.ask("join", "snapshot", "error", session=session))


def score_delay(rig: Rig, writer: Server, reader: Server) -> float:
    """From `over` on one node to the leaderboard on another."""
    player = Player(rig, writer)
    player.begin()
    time.sleep(random.uniform(0, 0.5))
    replay = player.ask("leave", "over")["replay"].encode()
    return seconds_until(lambda: replay in reader.get("/scores?limit=100"))


def live_list(settings: Settings, size: int) -> Figures:
    """The share of a core that Valkey and each node spend, when every node lists 2,000 sessions and nobody moves."""
    with Rig(settings) as rig:
        store, nodes = cluster(rig, size)
        for node in nodes:
            rig.background(node, BOARDS | {"sessions": 2000, "move_ms": 3_600_000})
        time.sleep(1)
        before = [server.cpu_s() for server in (store, nodes[0])]
        time.sleep(settings.seconds)
        spent = [server.cpu_s() - cpu_s for server, cpu_s in zip((store, nodes[0]), before)]
        return {"store_busy": spent[0] / settings.seconds, "node_busy": spent[1] / settings.seconds}


def spread(label: str, seconds: list[float]) -> None:
    show(label, {"runs": len(seconds), "median_s": median(seconds), "max_s": max(seconds)})


def main(binary: Path) -> None:
    settings = Settings(binary, seconds=2, runs=RUNS, soak_seconds=0, chart=None)
    for how in [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM]:
        spread(f"back in play after {how.name}", [failover(settings, how) for _ in range(RUNS)])
    with Rig(settings) as rig:
        _, nodes = cluster(rig, 2)
        spread("a score shows on another node", [score_delay(rig, *nodes) for _ in range(4 * RUNS)])
    for size in [2, 4, 8]:
        show(f"live list, {size} nodes", live_list(settings, size))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

"""Scenarios of play on gridcade alone."""

import itertools
import statistics
import subprocess
from pathlib import Path

from rig import BOARDS, SNAKES, Figures, Rig, Server, Settings, show

ARENA: Figures = {"game": "snake", "mode": "arena", "tick_ms": 140}
RACE: Figures = {"game": "2048", "mode": "race", "move_ms": 100}
LARGE_BOARD: Figures = BOARDS | {"options": {"size": 8}}
LOCKSTEP: Figures = {"game": "snake", "mode": "classic", "options": {"lockstep": True, "wrap": True}}
COSTS = ["cpu_us", "per_s", "busy", "p50_ms", "p99_ms"]


def parties(settings: Settings) -> None:
    """Arenas of 64 snakes, and races of 64 players at ten moves a second each."""
    for plan, sessions in itertools.product([ARENA, RACE], [1, 10]):
        with Rig(settings) as rig:
            show(
                f"{plan['mode']} of 64, x{sessions}",
                rig.play(rig.gridcade(), **plan, sessions=sessions, guests=63),
                *COSTS,
            )


def page(settings: Settings) -> None:
    """Solo snakes that send what the page sends, beside snakes that only turn."""
    for sessions in [500, 5000]:
        runs = []
        for _ in range(settings.runs):
            run = {}
            for name in ["silent", "page"]:
                with Rig(settings) as rig:
                    plan = SNAKES | {"sessions": sessions, "like_the_page": name == "page", "warmup": 4.2}
                    run[name] = rig.play(rig.gridcade(), **plan)["cpu_us"]
            runs.append(run | {"ratio": run["page"] / run["silent"]})
        show(f"CPU for a tick, x{sessions}", {key: statistics.median(run[key] for run in runs) for key in runs[0]})


def opponents(settings: Settings) -> None:
    """Many arenas and races, each of 8 people and 56 built-in opponents, and how 100 solo snakes fare meanwhile."""
    for sessions in [5, 50]:
        with Rig(settings) as rig:
            server = rig.gridcade()
            rig.background(
                server, *(plan | {"sessions": sessions, "guests": 7, "opponents": 56} for plan in [ARENA, RACE])
            )
            figures = rig.play(server, **SNAKES, sessions=100, spin=False)
            show(f"snakes beside {sessions} arenas and {sessions} races", figures, "busy", "p50_ms", "p99_ms")


def bot(settings: Settings) -> None:
    """One bot with many moves in flight, on diffs and on whole states."""
    games = {"2048 4x4": BOARDS, "2048 8x8": LARGE_BOARD, "lockstep snake": LOCKSTEP}
    for game, whole, in_flight in itertools.product(games, [False, True], [10, 100]):
        with Rig(settings) as rig:
            figures = rig.play(rig.gridcade(), **games[game], sessions=1, in_flight=in_flight, whole=whole, warmup=0.2)
            label = f"{game}, {'states' if whole else 'diffs'}, {in_flight} in flight"
            show(label, figures, "cpu_us", "per_s", "busy", "rounds", "generator_busy")


def join(settings: Settings) -> None:
    """A crowd enters one arena, 64 to play and the rest to watch. After a restart they all come back at once."""
    for clients in [1000, 10_000]:
        with Rig(settings) as rig:
            server = rig.gridcade()
            load = rig.load("rejoin", server, **ARENA, sessions=1, guests=63, spectators=clients - 64)
            [entering] = load.measure(server)
            load.line()
            server.stop()
            server = rig.gridcade(port=server.port)
            load.tell(["restarted"])
            [returning] = load.measure(server)
            for label, figures in [("enter", entering), ("come back", returning)]:
                figures |= {"cpu_us": figures["cpu_s"] * 1e6 / clients, "sent_kib": figures["bytes"] / 1024 / clients}
                show(f"{clients} clients {label}", figures, "seconds", "cpu_us", "sent_kib", "generator_busy")


def valkey(settings: Settings) -> None:
    """Moves and ticks with the store in Valkey: on the sessions' own node, and through another."""
    plans: dict[str, Figures] = {
        f"moves x{count}": BOARDS | {"in_flight": 1, "sessions": count} for count in [200, 2000]
    }
    plans |= {f"ticks x{count}": SNAKES | {"sessions": count} for count in [500, 5000]}
    for (label, plan), forwarded in itertools.product(plans.items(), [False, True]):
        with Rig(settings) as rig:
            store = rig.valkey()
            roles = ["owner", "forwarder"][: 1 + forwarded]
            nodes = [rig.gridcade(f"redis://127.0.0.1:{store.port}") for _ in roles]
            empty = stored_bytes(store)
            load = rig.load("play", nodes[0], **plan, via=nodes[-1].port, spin=False)
            *on_nodes, on_store = load.measure(*nodes, store)
            label += ", forwarded" if forwarded else ", direct"
            for role, figures in zip(roles, on_nodes):
                show(
                    f"{label}, {role}",
                    figures | {"kib_each": figures["grown_kib"] / plan["sessions"]},
                    *COSTS,
                    "kib_each",
                )
            on_store["kib_each"] = (stored_bytes(store) - empty) / 1024 / plan["sessions"]
            show(f"{label}, store", on_store, "cpu_us", "busy", "kib_each")


def stored_bytes(store: Server) -> int:
    info = subprocess.check_output(["redis-cli", "-p", str(store.port), "info", "memory"], text=True)
    return int(info.split("used_memory:")[1].split()[0])


def capacity(settings: Settings) -> None:
    """How many solo snakes one core holds, and whether a second core takes its share."""
    for snakes, cores in [(1900, "0"), (10_000, "0"), (15_000, "0"), (19_000, "0"), (19_000, "0,1")]:
        with Rig(settings) as rig:
            server = rig.gridcade(cores=cores)
            # Long enough to hold every socket's heartbeat.
            figures = rig.play(server, **SNAKES, sessions=snakes, spin=cores == "0", seconds=20)
            figures |= {"kib_each": figures["grown_kib"] / snakes, "thread_shares": thread_shares(server)}
            show(f"{snakes} snakes on core {cores}", figures, *COSTS, "generator_busy", "kib_each", "thread_shares")


def thread_shares(server: Server) -> str:
    """How the server's CPU time so far divides among its three busiest threads."""
    times = [int(file.read_text().split()[0]) for file in Path(f"/proc/{server.process.pid}/task").glob("*/schedstat")]
    return "/".join(f"{time / sum(times):.0%}" for time in sorted(times, reverse=True)[:3])

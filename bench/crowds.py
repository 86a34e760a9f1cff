"""A crowd that votes every second: beside the peers, and spread over nodes. It prints the docs' tables in Markdown."""

import statistics
import threading

from compare import COMMANDS, install
from rig import Figures, Rig, Server, Settings, show

CROWD: Figures = {"game": "2048", "mode": "crowd", "options": {"beat_ms": 1000}, "warmup": 2}
# Colyseus finds its room by the game's name.
PEERS: dict[str, Figures] = {"Bun": {}, "Colyseus": {"dialect": "colyseus", "game": "crowd"}}
PROJECTED_VOTERS = 100_000


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def median(runs: list[Figures], name: str) -> float:
    return float(statistics.median(run[name] for run in runs))


def votes_missed(runs: list[Figures]) -> str:
    """Over all the runs, with any votes that the generator could not send."""
    missed, sent, unsent = (sum(run[name] for run in runs) for name in ["missed", "units", "unsent"])
    return f"{missed:,} of {sent:,}" + (f" ({unsent:,} more not sent)" if unsent else "")


def alone(settings: Settings, name: str) -> Figures:
    with Rig(settings) as rig:
        server = rig.serve(*COMMANDS[name], "PORT") if name in PEERS else rig.gridcade()
        return rig.load("votes", server, **CROWD | PEERS.get(name, {}), guests=settings.voters).measure(server)[0]


def crowd(settings: Settings) -> None:
    """Voters who each vote every second on one core, beside Bun and Colyseus."""
    install()
    runs: dict[str, list[Figures]] = {name: [] for name in ["gridcade", *PEERS]}
    # The servers take turns, so that a drift in the machine's speed hits them alike.
    for _ in range(settings.runs):
        for name, figures in runs.items():
            figures.append(alone(settings, name))
            show(name, figures[-1], "cpu_us", "busy", "missed", "unsent", "p99_ms", "generator_busy")
    heading("Server", "CPU for a vote", "Ratio", "Of a core", "Votes not counted", "p99 to the move", "Memory each")
    for name, its in runs.items():
        row(
            name,
            f"{median(its, 'cpu_us'):.1f} µs",
            f"{median(its, 'cpu_us') / median(runs['gridcade'], 'cpu_us'):.2f}×",
            f"{median(its, 'busy'):.0%}",
            votes_missed(its),
            f"{median(its, 'p99_ms'):.0f} ms",
            f"{median(its, 'grown_kib') / settings.voters:.1f} KiB",
        )


def cluster(rig: Rig, size: int) -> list[Server]:
    """The first node is to be the owner."""
    store = rig.valkey()
    return [rig.gridcade(f"redis://127.0.0.1:{store.port}") for _ in range(size)]


def spread(settings: Settings, size: int, owner_has_voters: bool) -> Figures:
    """The owner's figures, with the last node's beside them."""
    with Rig(settings) as rig:
        nodes = cluster(rig, size)
        ports = [node.port for node in (nodes if owner_has_voters else nodes[1:])]
        load = rig.load("votes", nodes[0], **CROWD, guests=settings.voters, nodes=ports)
        owner, last = load.measure(nodes[0], nodes[-1])
        # Each node serves an even share of the voters.
        return owner | {"last_busy": last["busy"], "last_cpu_us": last["cpu_us"] * len(ports)}


def kill_one(settings: Settings) -> Figures:
    """Three nodes share the voters, and a forwarder is killed in the middle of a beat."""
    with Rig(settings) as rig:
        nodes = cluster(rig, 3)
        ports = [node.port for node in nodes]
        load = rig.load("votes", nodes[0], **CROWD, guests=settings.voters, nodes=ports, windows=2, seconds=3)
        load.measure()
        killer = threading.Timer(0.5, nodes[-1].process.kill)
        killer.start()
        rig.callback(killer.cancel)
        return load.measure(nodes[0])[0]


def crowd_nodes(settings: Settings) -> None:
    """What that crowd costs its owner on one, two and three nodes, and what killing one of them does."""
    layouts = {"1": (1, True), "2": (2, True), "3": (3, True), "3, no voter on the owner": (3, False)}
    runs = {label: [spread(settings, *layout) for _ in range(settings.runs)] for label, layout in layouts.items()}
    heading(
        "Nodes", "Owner: CPU for a vote", "Of a core", "Memory each", "A forwarder's core", "Votes not counted", "p99"
    )
    for label, its in runs.items():
        row(
            label,
            f"{median(its, 'cpu_us'):.1f} µs",
            f"{median(its, 'busy'):.1%}",
            f"{median(its, 'grown_kib') / settings.voters:.1f} KiB",
            "" if label == "1" else f"{median(its, 'last_busy'):.1%}",
            votes_missed(its),
            f"{median(its, 'p99_ms'):.0f} ms",
        )

    killed = kill_one(settings)
    heading("Voters who came back", "In another team", "The last was back after", "Votes not counted", "p99")
    away = f"{killed['away_s']:.2f} s"
    row(f"{killed['came_back']:,}", killed["changed_team"], away, votes_missed([killed]), f"{killed['p99_ms']:.0f} ms")

    forwarded = runs["3, no voter on the owner"]
    on_owner, on_forwarder = median(forwarded, "cpu_us"), median(forwarded, "last_cpu_us")
    owner_kib = median(forwarded, "grown_kib") / settings.voters
    heading("Voters", "*o*", "*f*", "*m*", "The owner's busy cores", "The forwarders' busy cores", "The owner's memory")
    row(
        f"{PROJECTED_VOTERS:,}",
        f"{on_owner:.1f} µs",
        f"{on_forwarder:.1f} µs",
        f"{owner_kib:.1f} KiB",
        f"{PROJECTED_VOTERS * on_owner / 1e6:.2f}",
        f"{PROJECTED_VOTERS * on_forwarder / 1e6:.1f}",
        f"{PROJECTED_VOTERS * owner_kib / 1024:.0f} MiB",
    )

"""The same three loads on gridcade and on its peers."""

import statistics
import subprocess

import chart
from rig import BENCH, BOARDS, ENV, SNAKES, Figures, Rig, Settings, show

PEERS = BENCH / "peers"
COMMANDS: dict[str, list[object]] = {
    "Bun": [PEERS / "node_modules/.bin/bun", PEERS / "bun.js"],
    "Socket.IO": ["node", PEERS / "socketio.js"],
    "Colyseus": ["node", PEERS / "colyseus.js"],
}
DIALECTS = {"Socket.IO": "socketio", "Colyseus": "colyseus"}
# Each load's plan, the field that sizes it, and its sizes. The chart shows the last.
LOADS: dict[str, tuple[Figures, str, list[int]]] = {
    "moves": (BOARDS | {"in_flight": 1}, "sessions", [2000, 200]),
    "ticks": (SNAKES, "sessions", [500, 5000]),
    "fanout": (SNAKES | {"sessions": 1}, "spectators", [1000, 10_000]),
}
FIGURES = ["cpu_ratio", "cpu_us", "per_s", "p50_ms", "p99_ms", "behind_ms", "kib_each"]


def install() -> None:
    if int(subprocess.check_output(["node", "-p", "parseInt(process.versions.node)"])) < 26:
        raise SystemExit("the peers need Node.js 26 or later")
    if not (PEERS / "node_modules").exists():
        subprocess.run(
            ["npm", "install", "--silent", "--no-audit", "--no-package-lock"], cwd=PEERS, env=ENV, check=True
        )


def take_turns(settings: Settings, plan: Figures, clients: int) -> dict[str, Figures]:
    """One run of each server, so that a drift in the machine's speed hits them alike."""
    run: dict[str, Figures] = {}
    for name in ["gridcade", *COMMANDS]:
        with Rig(settings) as rig:
            server = rig.serve(*COMMANDS[name], "PORT") if name in COMMANDS else rig.gridcade()
            run[name] = figures = rig.play(server, **plan, dialect=DIALECTS.get(name, "json"), warmup=2)
            figures["cpu_ratio"] = figures["cpu_us"] / run["gridcade"]["cpu_us"]
            figures["kib_each"] = figures["grown_kib"] / clients
    return run


def peers(settings: Settings) -> None:
    """Moves, ticks and fan-out beside Bun, Socket.IO and Colyseus."""
    install()
    ratios: dict[str, dict[str, float]] = {load: {} for load in LOADS}
    for load, (plan, field, sizes) in LOADS.items():
        for size in sizes:
            runs = [take_turns(settings, plan | {field: size}, size) for _ in range(settings.runs)]
            for name in runs[0]:
                seen = {key: [run[name][key] for run in runs if run[name][key] is not None] for key in FIGURES}
                medians = {key: statistics.median(values) for key, values in seen.items() if values}
                show(f"{load} x{size}, {name}", medians)
                ratios[load][name] = medians["cpu_ratio"]
    if settings.chart:
        settings.chart.write_text(chart.draw(ratios))

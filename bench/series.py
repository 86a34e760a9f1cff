"""Tournaments of bots. They need Node, and `npm install`."""

import json
import subprocess
import time

from rig import BENCH, Figures, Load, Rig, Server, Settings, metric, show

# A battle's own time limit.
USUAL_SECONDS = 180


def play(rig: Rig, server: Server, bots: int, rounds: int, seconds: int) -> Figures:
    command = ["node", BENCH / "series_bots.js", server.port, bots, rounds, seconds]
    before = server.cpu_s()
    figures: Figures = json.loads(Load(rig.spawn("1", command, stdout=subprocess.PIPE)).line())
    refusals = metric(server, "refusals_total")
    figures["server_cpu_s"] = server.cpu_s() - before
    figures["slowed"] = refusals.pop("slowed", 0)
    figures["refused"] = sum(refusals.values())
    return figures


def time_reads(server: Server, session: str, rounds: int) -> Figures:
    paths = {"standings": "standings", "last_page": f"rounds?offset={rounds - 50}", "csv": "rounds?format=csv"}
    figures: Figures = {}
    for name, path in paths.items():
        began = time.monotonic()
        server.get(f"/sessions/{session}/{path}")
        figures[f"{name}_ms"] = (time.monotonic() - began) * 1000
    return figures


def tournament(settings: Settings, bots: int, rounds: int, limits: bool, seconds: int = USUAL_SECONDS) -> None:
    with Rig(settings) as rig:
        server = rig.gridcade(limits=limits)
        figures = play(rig, server, bots, rounds, seconds)
        session = figures.pop("session")
        show(f"{rounds} battles of {bots} bots, {'default' if limits else 'no'} limits", figures)
        show("  then reading", time_reads(server, session, rounds) | {"rss_kib": server.rss_kib()})


def series(settings: Settings) -> None:
    """1,000 battles between four bots, with no limits"""
    tournament(settings, bots=4, rounds=1000, limits=False)


def series_class(settings: Settings) -> None:
    """100 battles between twelve bots at one address, under the default limits"""
    tournament(settings, bots=12, rounds=100, limits=True)


def series_long(settings: Settings) -> None:
    """10,000 very short battles, of which the last must cost what the first do"""
    tournament(settings, bots=4, rounds=10_000, limits=False, seconds=1)

"""Honest players beside each row in turn, with the default limits on and the server's memory capped."""

import math
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path

from play import LARGE_BOARD
from rig import SNAKES, Figures, Load, Rig, Server, Settings, metric, show
from rows import AGAIN, HONEST, LONGEST_S, MOVE, ROWS, START, Stock, Turn, create, crowd, every, opponents

PLAYERS = 2000
CAP_MIB = 256
# Every row gets two turns, so that memory can be compared between them.
LAPS = 2
SAMPLE_S = 0.25
# The second number of the loopback addresses. The players are on 0, the rogues from 1, and the rows from 20.
PROBE_GROUP, STOCK_GROUP, FIRST_ROW_GROUP = 10, 11, 20

MAX_DEVIATION_MS = 5
MAX_OVER_MS = 100
# An opponent that steers turns on about a quarter of its steps, and one that only avoids walls on a twentieth.
MIN_TURNING = 0.1
MAX_GROWTH = 1.15
# Of the server's one core, with the honest players' share.
MAX_BUSY = 0.85
# What one address may store in any minute, and what the honest players and the probes store together.
ADDRESS_MB, HONEST_MB = 4, 3


def written_mb(server: Server) -> float:
    """What the server has written to its disk, which includes SQLite's own copies."""
    return int(Path(f"/proc/{server.process.pid}/io").read_text().split("\nwrite_bytes:")[1].split()[0]) / 1e6


def fill_store(rig: Rig) -> Stock:
    """With no limits, under which this would take hours."""
    server = rig.gridcade()
    bot: Figures = LARGE_BOARD | {"sessions": 1, "in_flight": 100, "warmup": 0, "seconds": 120}
    finished = rig.play(server, **bot, until_over=True)
    unfinished = rig.play(server, **bot, until_units=480_000)
    token = unfinished["token"]
    hoarder = secrets.token_hex(len(token) // 2)
    moves = [MOVE | {"dir": direction} for direction in ["left", "down", "right"]]
    enter = [create("2048", "classic"), START, *moves]
    hoard = crowd(rig, server, clients=5000, group=STOCK_GROUP, token=hoarder, enter=enter)
    hoard.line()
    time.sleep(1)
    hoard.finish()
    server.stop()
    return Stock(finished["replay"], unfinished["session"], token, hoarder)


@dataclass
class Soak:
    rig: Rig
    server: Server
    stock: Stock
    faults: list[str] = field(default_factory=list)
    rss_mib: list[float] = field(default_factory=list)

    def expect(self, row: str, holds: bool, fault: str) -> None:
        if not holds and f"{row}: {fault}" not in self.faults:
            self.faults.append(f"{row}: {fault}")

    def watch(self, row: str, until: float) -> None:
        while time.monotonic() < until:
            try:
                self.server.get("/healthz")
            except OSError as error:
                self.expect(row, False, f"/healthz failed: {error}")
            try:
                self.rss_mib.append(self.server.rss_kib() / 1024)
            except (OSError, IndexError):
                raise SystemExit(f"the soak failed: the server died during {row}") from None
            time.sleep(SAMPLE_S)

    def probes(self) -> tuple[Load, Load]:
        """Honest players who finish many small games of 2048, and one who watches seven opponents steer."""
        script: Figures = {"group": PROBE_GROUP, "again": [AGAIN, START], "follows_play": True}
        small = create("2048", "classic", options={"size": 3})
        finishers = crowd(self.rig, self.server, clients=50, enter=[small, START], habits=[every(100, MOVE)], **script)
        arena = [create("snake", "arena"), *opponents(4), *opponents(3, "strong"), START]
        onlooker = crowd(self.rig, self.server, clients=1, enter=arena, **script)
        finishers.line()
        onlooker.line()
        return finishers, onlooker

    def turn(self, row: str, seconds: float) -> Turn:
        until = time.monotonic() + seconds
        return Turn(
            self.rig,
            self.server,
            self.stock,
            seconds,
            group=FIRST_ROW_GROUP + list(ROWS).index(row),
            wait=lambda: self.watch(row, until),
            expect=lambda holds, fault: self.expect(row, holds, fault),
        )

    def run_row(self, row: str, seconds: float) -> None:
        finishers, onlooker = self.probes()
        began = time.monotonic()
        first_sample = len(self.rss_mib)
        cpu_s = self.server.cpu_s()
        disk_mb = written_mb(self.server)
        stored_mb = self.stored_mb()
        ticks = metric(self.server, "tick_lateness_seconds_bucket")
        seen = ROWS[row](self.turn(row, seconds))
        spent = time.monotonic() - began
        ticks = {le: count - ticks[le] for le, count in metric(self.server, "tick_lateness_seconds_bucket").items()}
        finished, watched = finishers.finish(), onlooker.finish()
        busy = (self.server.cpu_s() - cpu_s) / spent
        stored_mb = self.stored_mb() - stored_mb
        over_ms = finished["over_p99_ms"] or math.inf
        figures = {
            "busy": busy,
            "peak_mib": max(self.rss_mib[first_sample:], default=math.nan),
            "mapped_mib": self.server.rss_kib("VmData") / 1024,
            "stored_mb": stored_mb,
            "disk_mb_a_second": (written_mb(self.server) - disk_mb) / spent,
            "ticks_10_ms_late": f"{1 - ticks['0.01'] / max(ticks['+Inf'], 1):.2%}",
            "over_p99_ms": over_ms,
            "turning": watched["turning"],
        }
        show(f"soak, {row}", figures)
        if seen:
            show(f"  {'they' if row in HONEST else 'it'} saw", {name: value for name, value in seen.items() if value})
        if row not in HONEST:
            allowed_mb = ADDRESS_MB * max(1, spent / 60) + HONEST_MB * spent / 60
            self.expect(row, stored_mb < allowed_mb, f"the store grew by {stored_mb:.1f} MB in {spent:.0f} s")
            self.expect(row, busy < MAX_BUSY, f"the server was {busy:.0%} busy")
        self.expect(row, over_ms < MAX_OVER_MS, f"p99 from the last move to `over` is {over_ms} ms")
        self.expect(row, finished["not_stored"] == 0, "a result was announced as not stored")
        self.expect(row, watched["turning"] > MIN_TURNING, "opponents stopped steering")
        self.expect(row, finished["cut_off"] + watched["cut_off"] == 0, "an honest player was dropped")

    def stored_mb(self) -> float:
        return self.rig.store.stat().st_size / 1e6

    def run_rows(self, rows: list[str], seconds: float) -> None:
        """Runs each for this long, in laps, beside the honest players."""
        plan: Figures = {"sessions": PLAYERS, "seconds": LONGEST_S, "until_told": True, "spin": False}
        honest = self.rig.load("play", self.server, **SNAKES, **plan)
        honest.line()
        peaks = []
        for _ in range(LAPS):
            self.rss_mib.clear()
            for row in rows:
                self.run_row(row, seconds)
                if honest.process.poll() is not None:
                    raise SystemExit(f"the soak failed: an honest player was dropped during {row}")
            peaks.append(max(self.rss_mib))
        figures = honest.finish()
        show("soak, honest players", figures, "units", "p50_ms", "p99_ms", "rounds", "errors")
        show("soak, peak memory in MiB", {f"lap_{lap}": peak for lap, peak in enumerate(peaks, 1)})
        show("soak, refusals", metric(self.server, "refusals_total"))
        self.expect("all", figures["p99_ms"] < MAX_DEVIATION_MS, f"p99 tick deviation is {figures['p99_ms']} ms")
        self.expect("all", peaks[-1] < peaks[0] * MAX_GROWTH, f"memory grew from {peaks[0]:.0f} to {peaks[-1]:.0f} MiB")

    def run_restart(self, seconds: float) -> None:
        def restart_halfway() -> None:
            self.watch("restart", time.monotonic() + seconds / 2)
            self.server.stop()
            self.server = self.rig.gridcade(limits=True, cap_mib=CAP_MIB, port=self.server.port)
            self.watch("restart", time.monotonic() + seconds / 2)

        turn = self.turn("restart", seconds)
        turn.wait = restart_halfway
        show("soak, restart", {name: value for name, value in ROWS["restart"](turn).items() if value})


def soak(settings: Settings) -> None:
    """2,000 snakes beside the worst that one address can do, and the largest crowds. It fails if they suffer."""
    in_laps = [row for row in settings.soak_rows if row != "restart"]
    restarts = "restart" in settings.soak_rows
    seconds = settings.soak_seconds / (len(in_laps) * LAPS + restarts)
    with Rig(settings) as rig:
        stock = fill_store(rig)
        run = Soak(rig, rig.gridcade(limits=True, cap_mib=CAP_MIB), stock)
        if in_laps:
            run.run_rows(in_laps, seconds)
        if restarts:
            run.run_restart(seconds)
    if run.faults:
        raise SystemExit("\n  ".join(["the soak failed:", *run.faults]))
    print("the soak passed")

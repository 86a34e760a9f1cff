"""Starts servers on core 0 and loads on core 1, and reads what the servers spend."""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
LOADGEN = BENCH / "target/release/loadgen"
# The user's own GRIDCADE_ settings must not reach a server under test.
ENV = {name: value for name, value in os.environ.items() if not name.startswith("GRIDCADE_")}
ENV |= {"NODE_ENV": "production", "DO_NOT_TRACK": "1", "BUN_ENABLE_CRASH_REPORTING": "0"}
START_LIMIT_S = 60

Figures = dict[str, Any]

SNAKES: Figures = {"game": "snake", "mode": "classic", "tick_ms": 200}
BOARDS: Figures = {"game": "2048", "mode": "classic"}


@dataclass
class Settings:
    binary: Path
    seconds: float
    runs: int
    soak_seconds: float
    chart: Path | None
    soak_rows: Iterable[str] = ()
    voters: int = 15_000
    released: Path | None = None


def show(label: str, figures: Figures, *names: str) -> None:
    """Prints one row: the named figures, or all of them."""

    def rounded(value: Any) -> Any:
        return value if not isinstance(value, float) else round(value) if value >= 100 else f"{value:.3g}"

    print(f"{label:44}", *(f"{name}={rounded(figures[name])}" for name in names or figures), flush=True)


@dataclass
class Server:
    process: subprocess.Popen[str]
    port: int
    start_s: float = 0
    idle_kib: int = 0

    def cpu_s(self) -> float:
        """utime + stime of /proc/PID/stat, read through the process's CPU clock to avoid that file's 10 ms steps."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def rss_kib(self, field: str = "VmRSS") -> int:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split(f"{field}:")[1].split()[0])

    def get(self, path: str) -> bytes:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.port}{path}", timeout=START_LIMIT_S) as answer:
            return bytes(answer.read())

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(START_LIMIT_S)


def metric(server: Server, name: str) -> dict[str, float]:
    """A family's values by label."""
    rows = re.findall(rf'^gridcade_{name}{{\w+="(.*)"}} (.*)$', server.get("/metrics").decode(), re.MULTILINE)
    return {label: float(value) for label, value in rows}


@dataclass
class Load:
    process: subprocess.Popen[str]

    def line(self) -> str:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return line
        raise SystemExit("the load generator failed")

    def tell(self, lines: Iterable[str]) -> None:
        assert self.process.stdin
        with self.process.stdin as stdin:
            stdin.writelines(f"{line}\n" for line in lines)

    def finish(self) -> Figures:
        """Stops a load that runs `until_told`, and returns its figures."""
        self.tell([])
        figures: Figures = json.loads(self.line())
        self.process.wait(START_LIMIT_S)
        return figures

    def measure(self, *servers: Server) -> list[Figures]:
        """The generator's next measurement, with what each server spent on it."""
        self.line()
        before = [server.cpu_s() for server in servers]
        seen = json.loads(self.line())
        spent = [server.cpu_s() - cpu_s for server, cpu_s in zip(servers, before)]
        units = seen["units"] or float("nan")
        seen |= {"per_s": units / seen["seconds"], "bytes_each": seen["bytes"] / units}
        return [
            seen
            | {"cpu_s": cpu_s, "cpu_us": cpu_s * 1e6 / units, "busy": cpu_s / seen["seconds"]}
            | {"grown_kib": server.rss_kib() - server.idle_kib}
            for server, cpu_s in zip(servers, spent)
        ]


class Rig(ExitStack):
    """The processes and files of one measurement. All of them go when it ends."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="gridcade-bench-")))
        self.store = self.folder / "gridcade.db"

    def spawn(self, cores: str, command: Iterable[object], **pipes: Any) -> subprocess.Popen[str]:
        command = ["taskset", "-c", cores, *command]
        process = self.enter_context(subprocess.Popen(list(map(str, command)), env=ENV, text=True, **pipes))
        self.callback(process.kill)
        return process

    def serve(self, *command: object, cores: str = "0", port: int = 0) -> Server:
        """Runs `command`, with a free port in place of PORT, until it listens."""
        with socket.create_server(("127.0.0.1", port)) as probe:
            port = probe.getsockname()[1]
        words = [str(word).replace("PORT", str(port)) for word in command]
        server = Server(self.spawn(cores, words, stdout=subprocess.DEVNULL), port)
        deadline = time.monotonic() + START_LIMIT_S
        while server.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    server.idle_kib = server.rss_kib()
                    return server
            time.sleep(0.005)
        raise SystemExit(f"{words[0]} did not start")

    def gridcade(
        self, store: str = "", limits: bool = False, cap_mib: int = 0, admin_token: str = "", **place: Any
    ) -> Server:
        # Under such a cap the allocator cannot add to its first arena, so that is given most of the room.
        arena = f"MIMALLOC_ARENA_RESERVE={cap_mib * 3 // 4}MiB"
        cap = ["env", arena, "prlimit", f"--data={cap_mib << 20}"] if cap_mib else []
        flags = ["--listen", "127.0.0.1:PORT", "--store", store or self.store, "--log", "error"]
        if admin_token:
            flags += ["--admin-token", admin_token]
        began = time.monotonic()
        server = self.serve(*cap, self.settings.binary, *flags, *([] if limits else ["--no-limits"]), **place)
        # It listens before it has read its store.
        server.get("/healthz")
        server.start_s, server.idle_kib = time.monotonic() - began, server.rss_kib()
        return server

    def redis(self, *flags: str, program: str = "redis-server", cores: str = "0") -> Server:
        place = ["--bind", "127.0.0.1", "--port", "PORT", "--dir", self.folder]
        return self.serve(program, *place, "--save", "", *flags, cores=cores)

    def valkey(self, *flags: str) -> Server:
        """Beside the generator: on the nodes' core, each of its commits would hold up their ticks."""
        program = shutil.which("valkey-server") or "redis-server"
        return self.redis("--appendonly", "yes", *flags, program=program, cores="1")

    def load(self, kind: str, server: Server, **plan: Any) -> Load:
        """Starts the generator. loadgen/src/plan.rs has the fields of a plan."""
        plan = {"port": server.port, "seconds": self.settings.seconds, "warmup": 1, "spin": True} | plan
        return Load(self.spawn("1", [LOADGEN, kind, json.dumps(plan)], stdin=subprocess.PIPE, stdout=subprocess.PIPE))

    def play(self, server: Server, **plan: Any) -> Figures:
        return self.load("play", server, **plan).measure(server)[0]

    def background(self, server: Server, *plans: Figures) -> None:
        """Returns once these loads are playing. They go on until the rig ends, or for a minute."""
        for load in [self.load("play", server, **plan, seconds=60, warmup=0, spin=False) for plan in plans]:
            load.line()

"""Honest players beside rogues, with the default limits on."""

import json
import re
import time

from rig import SNAKES, Rig, Server, Settings, show

PLAYERS = 2000
CAP_MIB = 256
MEMORY_SAMPLES = 20


def metric(server: Server, name: str) -> dict[str, float]:
    """A family's values by label."""
    rows = re.findall(rf'^gridcade_{name}{{\w+="(.*)"}} (.*)$', server.get("/metrics").decode(), re.MULTILINE)
    return {label: float(value) for label, value in rows}


def soak(settings: Settings) -> None:
    """2,000 snakes beside clients that flood, stall, send garbage and churn. It fails if one snake is dropped."""
    seconds = settings.soak_seconds
    with Rig(settings) as rig:
        server = rig.gridcade(limits=True, cap_mib=CAP_MIB)
        honest = rig.load("play", server, **SNAKES, sessions=PLAYERS, seconds=seconds, spin=False)
        honest.line()
        began, cpu_s = time.monotonic(), server.cpu_s()
        rogues = rig.load("rogues", server, seconds=seconds)
        rogues.line()
        for sample in range(1, MEMORY_SAMPLES + 1):
            time.sleep(max(0, began + seconds * sample / MEMORY_SAMPLES - time.monotonic()))
            if server.process.poll() is not None or honest.process.poll():
                raise SystemExit("the soak failed: the server died or dropped an honest player")
            # The cap is on what is mapped, which is more than what is resident.
            memory = {"rss_mib": server.rss_kib() / 1024, "mapped_mib": server.rss_kib("VmData") / 1024}
            show(f"soak, at {time.monotonic() - began:.0f} s", memory)
        show("soak, honest players", json.loads(honest.line()), "units", "p50_ms", "p99_ms", "rounds", "errors")
        show("soak, server", {"busy": (server.cpu_s() - cpu_s) / seconds, "peak_mib": server.rss_kib("VmHWM") / 1024})
        late = metric(server, "tick_lateness_seconds_bucket")
        show("soak, % of ticks later than (s)", {bound: 100 - 100 * late[bound] / late["+Inf"] for bound in late})
        show("soak, refusals", metric(server, "refusals_total"))
        show("soak, rogues' connections", json.loads(rogues.line()))

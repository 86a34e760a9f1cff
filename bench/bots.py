"""Scenarios that run the programs in examples/. They need the Python that `tests/run --prepare` makes."""

import json
import subprocess

from rig import BENCH, Rig, Settings, show

PYTHON = BENCH.parent / "tests/.tools/venv/bin/python"


def gymnasium(settings: Settings) -> None:
    """One Gymnasium environment that takes random steps, resets included."""
    cases = [
        ("2048", {}, False),
        ("2048", {"size": 8}, False),
        ("Snake", {}, False),
        ("Snake", {"width": 80, "height": 80}, False),
        ("2048", {}, True),
    ]
    for game, rules, limits in cases:
        with Rig(settings) as rig:
            server = rig.gridcade(store="memory", limits=limits)
            plan = {"game": game, "rules": rules, "port": server.port, "seconds": settings.seconds}
            command = ["env", f"PYTHONPATH={BENCH.parent / 'examples'}", PYTHON, BENCH / "steps.py", json.dumps(plan)]
            printed, _ = rig.spawn("1", command, stdout=subprocess.PIPE).communicate()
            show(f"{game} {rules or ''}{'under limits' if limits else ''}", json.loads(printed))

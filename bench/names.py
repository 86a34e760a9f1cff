#!/usr/bin/env python3
"""Counts the real names that the default name filter refuses. Needs `pip install faker websockets`."""

import argparse
import importlib
import json
import pkgutil
import random
import re
import string
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

FULL_NAMES_OF_LOCALE = 500
BATCH = 100


def names_by_locale(kind: str) -> dict[str, list[str]]:
    """Every list of `first` or of `last` names that faker has, romanised ones included."""
    people = importlib.import_module("faker.providers.person")
    found = {}
    for locale in pkgutil.iter_modules(people.__path__):
        provider = importlib.import_module(f"{people.__name__}.{locale.name}").Provider
        names: set[str] = set()
        for attribute in dir(provider):
            listed = getattr(provider, attribute)
            if re.match(f"{kind}_.*names", attribute) and isinstance(listed, Iterable):
                names.update(name for name in listed if isinstance(name, str))
        found[locale.name] = sorted(names)
    return found


def samples() -> dict[str, list[str]]:
    given = names_by_locale("first")
    surnames = names_by_locale("last")
    dice = random.Random(0)
    full = set()
    with_initial = set()
    for locale in given:
        for _ in range(FULL_NAMES_OF_LOCALE):
            full.add(f"{dice.choice(given[locale])} {dice.choice(surnames[locale])}")
            with_initial.add(f"{dice.choice(given[locale])} {dice.choice(string.ascii_uppercase)}")
    single = {name for names in [*given.values(), *surnames.values()] for name in names}
    return {
        "given names and surnames": sorted(single),
        "full names": sorted(full),
        "given names with an initial": sorted(with_initial),
    }


def refused_among(socket: Any, names: list[str]) -> list[str]:
    """By the filter. A name that is too long is another matter."""
    refused = []
    for start in range(0, len(names), BATCH):
        batch = names[start : start + BATCH]
        for name in batch:
            socket.send(json.dumps({"type": "rename", "name": name}))
        for name in batch:
            answer = json.loads(socket.recv(timeout=10))
            if answer.get("fault") in ("abuse", "web_address"):
                refused.append(name)
            elif answer["type"] != "welcome" and answer.get("code") != "bad_name":
                raise SystemExit(f"{name} was answered with {answer}")
    return refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the server to measure")
    binary = parser.parse_args().binary
    connect = importlib.import_module("websockets.sync.client").connect
    flags = ["--listen", "127.0.0.1:0", "--store", "memory", "--no-limits", "--names", "filtered", "--log", "error"]
    with subprocess.Popen([binary, *flags], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = next(found[0] for line in server.stdout if (found := re.search(r"127\.0\.0\.1:\d+", line)))
            with connect(f"ws://{address}/ws", proxy=None) as socket:
                socket.send(json.dumps({"type": "hello"}))
                socket.recv(timeout=10)
                for label, names in samples().items():
                    refused = refused_among(socket, names)
                    rate = 1000 * len(refused) / len(names)
                    print(f"{label}: {len(refused)} of {len(names)}, or {rate:.2f} in 1,000: {', '.join(refused)}")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()

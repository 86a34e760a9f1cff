"""Scenarios of a large store: migrating it, starting on it, and erasing a player from it."""

import hashlib
import random
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from reads import varint
from rig import BENCH, Rig, Settings, show

YEAR_US = 365 * 86_400_000_000
REGULARS_TOKEN = bytes(range(16))
REGULAR = hashlib.sha256(REGULARS_TOKEN).digest()[:12]
MOVES = 150


def text(words: bytes) -> bytes:
    return varint(len(words)) + words


def write_format_1(store: Path, players: list[bytes], moves: int) -> None:
    """What version 0.1.0 would hold after a year: a solo round of 2048 for each of `players`, who all have names."""
    dice = random.Random(len(players))
    shutil.copy(BENCH.parent / "tests/golden/format-1/store.db", store)
    mode = text(b"2048") + text(b"classic")
    rules = b"\1\1" + text(b"0" * 24) + b"\0\0" + text(b'{"fours_in_ten":3}') + text(b"{}")
    play = b"\5\4" + b"".join(varint(dice.randrange(100, 900) * 8 + dice.randrange(4)) for _ in range(moves)) + b"\5\6"
    began = time.time_ns() // 1000 - YEAR_US
    names: dict[bytes, bytes] = {}
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("PRAGMA cache_size = -500000")
        database.execute("PRAGMA journal_mode = OFF")
        for table in ["sessions", "journal", "rounds", "history", "news"]:
            database.execute(f"DELETE FROM {table}")
        for number, player in enumerate(players, 1):
            if player not in names:
                names[player] = text(b"Player %d" % len(names))
                database.execute("INSERT INTO news (item) VALUES (?)", [b"\1" + player + names[player]])
            id = dice.randbytes(12)
            at = began + number * (YEAR_US // len(players))
            points = varint(dice.randrange(4, 200_000, 4))
            score = b"".join([id, b"\0", player, mode, b"\0\1", points, varint(at * 2), varint(1024), varint(500)])
            database.execute("INSERT INTO news (item) VALUES (?)", [b"\0" + score])
            log = b"".join([b"\1", id, mode, rules, b"\5\2\0", player, names[player], b"\0\0", play])
            database.execute("INSERT INTO rounds VALUES (?, ?, ?, ?)", [number, id, b"\1" + score, log])
            database.execute("INSERT INTO history VALUES (?, ?)", [player, number])


def store(settings: Settings) -> None:
    """Migrating a store of version 0.1.0, and then erasing a player who has played a hundredth of its rounds."""
    for rounds in [110_000, 1_100_000]:
        with Rig(settings) as rig:
            dice = random.Random(rounds)
            others = [dice.randbytes(12) for _ in range(rounds // 4)]
            players = [dice.choice(others) if number % 100 else REGULAR for number in range(rounds)]
            write_format_1(rig.store, players, MOVES)
            mib = rig.store.stat().st_size / 2**20
            server = rig.gridcade()
            figures = {"seconds": server.start_s, "cpu_s": server.cpu_s(), "peak_mib": server.rss_kib("VmHWM") / 1024}
            show(f"migrating {rounds} rounds", figures | {"file_mib": mib})

            began = time.monotonic()
            cpu_before = server.cpu_s()
            with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
                connection.request("DELETE", "/me", headers={"Authorization": f"Bearer {REGULARS_TOKEN.hex()}"})
                assert connection.getresponse().status == 204
            figures = {"seconds": time.monotonic() - began, "cpu_s": server.cpu_s() - cpu_before}
            server.stop()
            with closing(sqlite3.connect(rig.store)) as database:
                (left,) = database.execute("SELECT count(*) FROM rounds").fetchone()
            show(f"erasing {rounds - left} of them", figures)


def start(settings: Settings) -> None:
    """Start-up with many players. With --released, version 0.1.0 takes turns at it, on the same players."""
    for count in [110_000, 1_100_000]:
        with Rig(settings) as rig, Rig(replace(settings, binary=settings.released or settings.binary)) as old_rig:
            dice = random.Random(count)
            write_format_1(rig.store, [dice.randbytes(12) for _ in range(count)], moves=0)
            rigs = {"this version": rig}
            if settings.released:
                shutil.copy(rig.store, old_rig.store)
                rigs["0.1.0"] = old_rig
            times: dict[str, list[float]] = {version: [] for version in rigs}
            for _ in range(1 + settings.runs):
                for version, its_rig in rigs.items():
                    server = its_rig.gridcade()
                    times[version].append(server.start_s)
                    server.stop()
            for version, (first, *later) in times.items():
                show(f"{count} players, {version}", {"first_start_s": first, "start_s": median(later)})

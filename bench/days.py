"""A year of daily challenges in the store."""

import datetime
import hashlib
import json
import random
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from reads import COSTS, ask, varint
from rig import Rig, Settings, show

DAYS = 365
GAMES = ["2048", "snake"]
SECRET = bytes(12)
# The numbers of these variants of `News`.
SCORE_NEWS, SECRET_NEWS = b"\0", b"\x0d"
EPOCH = datetime.date(1970, 1, 1)
BOARD = "/scores?game=2048&mode=daily"


def first_round_id(game: str, date: datetime.date, player: bytes) -> bytes:
    return hashlib.sha256(f"{game} {date} round of {player.hex()} {SECRET.hex()}".encode()).digest()[:12]


def packed_score(round_id: bytes, player: bytes, game: str, day: int, points: int) -> bytes:
    """A ranked `Score` of a first round, in postcard."""
    whose = [round_id, b"\0", player, varint(len(game)), game.encode(), b"\x05daily\0\1"]
    result = [varint(points), varint(day * 86_400_000_000 * 2), varint(1024), varint(300)]
    duration_place_day = [b"\1", varint(180_000), b"\1\1\1", varint(day * 2)]
    party_private_pauses_moves = [b"\0\0\0", varint(300)]
    return b"".join([*whose, *result, *duration_place_day, *party_private_pauses_moves, b"\1\1"])


def fill(store: Path, today: datetime.date, players: list[bytes], each_day: int) -> None:
    """The first player plays every day, and only their rounds have summaries. No round has a log."""
    dice = random.Random(each_day)
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("PRAGMA cache_size = -500000")
        database.executemany("INSERT INTO people VALUES (?, ?)", ((id, f"Player {id.hex()[:6]}") for id in players))
        database.execute("INSERT INTO news (item) VALUES (?)", [SECRET_NEWS + SECRET])
        for days_ago in reversed(range(DAYS)):
            date = today - datetime.timedelta(days_ago)
            day = (date - EPOCH).days
            for game in GAMES:
                rows = []
                for player in [players[0], *dice.sample(players[1:], each_day - 1)]:
                    round_id = first_round_id(game, date, player)
                    score = packed_score(round_id, player, game, day, dice.randrange(4, 8000, 4))
                    rows.append((day, round_id, player, score))
                database.executemany("INSERT INTO first_rounds VALUES (?, ?, ?, ?)", rows)
                database.executemany("INSERT INTO news (item) VALUES (?)", ([SCORE_NEWS + row[3]] for row in rows))
                _, round_id, player, score = rows[0]
                summary = round_id + b"\0\0\1" + varint(len(score)) + score
                added = database.execute("INSERT INTO rounds (id, summary, log) VALUES (?, ?, '')", [round_id, summary])
                database.execute("INSERT INTO history VALUES (?, ?)", [player, added.lastrowid])


def days(settings: Settings) -> None:
    """Start-up, memory, /scores, /daily and a player's page after a year of daily challenges."""
    for each_day in [200, 2000]:
        with Rig(settings) as rig:
            players = [random.Random(number).randbytes(12) for number in range(10 * each_day)]
            today = datetime.date.today()
            empty = rig.gridcade()
            empty.stop()
            fill(rig.store, today, players, each_day)
            server = rig.gridcade()
            label = f"{each_day} a day in each game"
            show(label, {"start_s": server.start_s, "grown_kib": server.idle_kib - empty.idle_kib})

            for year in ["once", "twice"]:
                began = time.monotonic()
                for days_ago in range(DAYS):
                    board = json.loads(server.get(f"{BOARD}&date={today - datetime.timedelta(days_ago)}"))["boards"][0]
                    assert board["total"] == each_day
                ms_each = (time.monotonic() - began) * 1000 / DAYS
                show(f"  every day read {year}", {"ms_each": ms_each, "grown_kib": server.rss_kib() - empty.idle_kib})

            page = f"/players/{players[0].hex()}"
            assert json.loads(server.get(page))["streak"] == DAYS
            old_board = f"{BOARD}&date={today - datetime.timedelta(200)}"
            for name, path in [("today", BOARD), ("an old day", old_board), ("/daily", "/daily"), ("a player", page)]:
                show(f"  {name}", ask(rig, server, [path], connections=10), *COSTS)

"""Scenarios of reading over HTTP."""

import json
import random
import re
import sqlite3
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from play import LARGE_BOARD
from rig import BENCH, BOARDS, SNAKES, Figures, Rig, Server, Settings, show
from rows import START, create, crowd

COSTS = ["cpu_us", "per_s", "p99_ms", "bytes_each"]
BOARD = "/scores?game=2048&mode=classic"
# Enough different pages that they do not stay in the processor's cache.
PAGES = 50_000


def ask(rig: Rig, server: Server, requests: Iterable[str], connections: int = 50) -> Figures:
    load = rig.load("ask", server, in_flight=connections, warmup=0.2)
    load.tell(requests)
    return load.measure(server)[0]


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def fill(store: Path, bests: dict[bytes, int], days: int) -> None:
    """Writes each player's name, and their score as `News` in postcard. The scores are spread over the last `days`."""
    now, step = time.time_ns() // 1000, days * 86_400_000_000 // len(bests)

    def news() -> Iterator[tuple[bytes]]:
        for number, (player, score) in enumerate(bests.items()):
            at = now - (len(bests) - number) * step
            fields = [b"\0", player[::-1], b"\0", player, b"\x042048\x07classic\0\1", varint(score), varint(at * 2)]
            duration_place_day = [b"\1", varint(300_000), b"\1\1\1", varint(at // 86_400_000_000 * 2)]
            yield (b"".join([*fields, varint(1024), varint(500), *duration_place_day, bytes(7)]),)

    with closing(sqlite3.connect(store)) as database, database:
        names = ((player, f"Player {number}") for number, player in enumerate(bests))
        database.executemany("INSERT INTO people VALUES (?, ?)", names)
        database.executemany("INSERT INTO news (item) VALUES (?)", news())


def scores(settings: Settings) -> None:
    """Start-up, memory and /scores with one large board, beside a sorted set in redis-server."""
    for players, days in [(100_000, 365), (1_000_000, 365), (1_000_000, 0)]:
        with Rig(settings) as rig:
            dice = random.Random(players)
            bests = {dice.randbytes(12): dice.randrange(4, 200_000, 4) for _ in range(players)}
            empty = rig.gridcade()
            empty.stop()
            fill(rig.store, bests, days)
            server = rig.gridcade()
            assert json.loads(server.get(BOARD))["boards"][0]["total"] == players
            figures = {"start_s": server.start_s, "bytes_each": (server.idle_kib - empty.idle_kib) * 1024 / players}
            show(f"{players} players, {f'over {days} days' if days else 'all today'}", figures)
            # Today's scores are on three boards each, which costs time and memory but changes no request.
            if not days:
                continue

            redis = rig.redis()
            members = "".join(f"ZADD board {score} {player.hex()}\r\n" for player, score in bests.items())
            pipe = ["redis-cli", "-p", str(redis.port), "--pipe"]
            subprocess.run(pipe, input=members.encode(), stdout=subprocess.DEVNULL, check=True)
            offsets = dice.sample(range(players - 10), PAGES)
            for label, asked, requests in [
                ("ZREVRANGE top ten", redis, ["ZREVRANGE board 0 9 WITHSCORES"]),
                ("ZREVRANGE deep page", redis, (f"ZREVRANGE board {at} {at + 9} WITHSCORES" for at in offsets)),
                ("top ten", server, [BOARD]),
                ("deep page", server, (f"{BOARD}&offset={at}" for at in offsets)),
                ("around a player", server, (f"{BOARD}&around={id.hex()}" for id in dice.sample(list(bests), PAGES))),
            ]:
                show(f"{players} players, {label}", ask(rig, asked, requests), *COSTS)
            show(f"{players} players, CSV", whole_csv(server, players))
            show(f"{players} players, top ten amid scores", amid_scores(rig, server), *COSTS, "scores_per_s")


def whole_csv(server: Server, players: int) -> Figures:
    began = time.monotonic()
    cpu_before = server.cpu_s()
    body = server.get(f"{BOARD}&format=csv&limit=all")
    figures = {"seconds": time.monotonic() - began, "cpu_s": server.cpu_s() - cpu_before, "mib": len(body) / 2**20}
    assert body.count(b"\n") == 1 + players
    return figures


def amid_scores(rig: Rig, server: Server) -> Figures:
    """The top ten, while newcomers keep setting scores. Its CPU includes their play, and storing it."""

    def total() -> int:
        return int(json.loads(server.get(BOARD))["boards"][0]["total"])

    moves = [{"type": "move", "dir": way} for way in ["left", "down", "right", "up"] * 2]
    visit = [create("2048", "classic"), START, *moves, {"type": "leave"}]
    newcomers = crowd(rig, server, clients=20, enter=visit, visit_ms=100)
    newcomers.line()
    began = time.monotonic()
    total_before = total()
    figures = ask(rig, server, [BOARD])
    scores_per_s = (total() - total_before) / (time.monotonic() - began)
    newcomers.finish()
    return figures | {"scores_per_s": scores_per_s}


def index_names(store: Path, bests: dict[bytes, int]) -> None:
    """Gives the players of `fill` what the server would have stored with each name."""
    keys = [(f"player{number}", str(number), player) for number, player in enumerate(bests)]
    with closing(sqlite3.connect(store)) as database, database:
        namings = sorted((player, at, f"{whole} {word}") for at, (whole, word, player) in enumerate(keys))
        database.executemany("INSERT INTO namings VALUES (?, ?, ?, NULL)", namings)
        index = sorted((key, player) for *both, player in keys for key in both)
        database.executemany("INSERT INTO name_keys VALUES (?, ?)", index)


def operator(settings: Settings) -> None:
    """Every request of the operator's page, one at a time, with a million players and 1,000 live sessions."""
    token, players, tries = "the-benchmark's-admin-token", 1_000_000, 50
    with Rig(settings) as rig:
        dice = random.Random(players)
        bests = {dice.randbytes(12): dice.randrange(4, 200_000, 4) for _ in range(players)}
        rig.gridcade().stop()
        fill(rig.store, bests, 365)
        index_names(rig.store, bests)
        server = rig.gridcade(admin_token=token)
        rig.background(server, BOARDS | {"sessions": 1000})
        ids = [player.hex() for player in dice.sample(list(bests), tries)]
        for request in [
            "GET status",
            "GET sessions",
            "GET players",
            "GET players?search=pla",
            "GET players?search={number}",
            "GET scores",
            "GET scores?search=pla",
            "DELETE players/{id}/name",
            "GET players?list=reset",
            "PUT players/{id}/name",
            "PUT players/{id}/bot",
            "GET players?list=bots",
            "DELETE players/{id}/bot",
            "PUT players/{id}/bar",
        ]:
            times = []
            with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
                for id in ids:
                    method, path = request.format(id=id, number=dice.randrange(players)).split()
                    began = time.monotonic()
                    connection.request(method, f"/admin/{path}", headers={"Authorization": f"Bearer {token}"})
                    answer = connection.getresponse()
                    body = answer.read()
                    times.append((time.monotonic() - began) * 1000)
                    assert answer.status in (200, 204) and b'"rows":[]' not in body, (request, body)
            show(request, {"p50_ms": median(times), "max_ms": max(times)})


def sessions(settings: Settings) -> None:
    """/sessions with many live ones."""
    for live in [1000, 10_000]:
        with Rig(settings) as rig:
            server = rig.gridcade()
            rig.background(server, BOARDS | {"sessions": live})
            for path in ["/sessions", "/sessions?game=2048", "/sessions?game=snake", f"/sessions?offset={live // 2}"]:
                show(f"{path} of {live}", ask(rig, server, [path]) | json.loads(server.get(path)), *COSTS, "total")


def replay(settings: Settings) -> None:
    """The longest replay, fetched over and over, and how 100 solo snakes fare meanwhile."""
    for readers in [1, 10]:
        with Rig(settings) as rig:
            server = rig.gridcade()
            played = rig.play(server, **LARGE_BOARD, sessions=1, in_flight=100, until_over=True, warmup=0, seconds=60)
            path = f"/replays/{played['replay']}"
            began = time.monotonic()
            body = server.get(path)
            figures = {"seconds": time.monotonic() - began, "mib": len(body) / 2**20, "messages": body.count(b'"ms"')}
            snakes = rig.load("play", server, **SNAKES, sessions=100, spin=False)
            # The readers are cut off when the snakes have been measured.
            fetch = ["curl", "--silent", "--noproxy", "*", *[f"http://127.0.0.1:{server.port}{path}"] * 200]
            for _ in range(readers):
                rig.spawn("1", fetch, stdout=subprocess.DEVNULL)
            figures = snakes.measure(server)[0] | figures
            show(
                f"longest replay, {readers} reading", figures, "messages", "mib", "seconds", "busy", "p50_ms", "p99_ms"
            )


def assets(settings: Settings) -> None:
    """Every file of the page in turn, gzipped."""
    for connections in [6, 60]:
        with Rig(settings) as rig:
            server = rig.gridcade()
            base = re.findall(r"assets/\w+/", server.get("/").decode())[0]
            folder = BENCH.parent / "static/assets"
            paths = [f"/{base}{file.relative_to(folder)}" for file in folder.rglob("*") if file.is_file()]
            show(f"assets, {connections} connections", ask(rig, server, ["/", *paths], connections), *COSTS)

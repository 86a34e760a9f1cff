"""Keeps a bot in its seat: round after round, and through a restart of the server. The bot only chooses its moves."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidURI
from websockets.sync.client import ClientConnection, connect

Json = dict[str, Any]

USUAL_SERVER = "http://127.0.0.1:8080"
RECONNECT_SECONDS = 600
# Rivals in a race can bring news faster than it is read.
MOST_MESSAGES_BETWEEN_MOVES = 100
# A message found that the round had just ended or paused.
HARMLESS_ERRORS = ("not_running", "not_seated", "wrong_status")
PASSING_ERRORS = ("unavailable", "server_full", "rate_limited")


def socket_url(server: str) -> str:
    """Takes the address of the page, or of the socket."""
    server = server.strip()
    url = urlsplit(server if "://" in server else f"ws://{server}")
    scheme = "wss" if url.scheme in ("https", "wss") else "ws"
    return f"{scheme}://{url.netloc}{url.path.rstrip('/').removesuffix('/ws')}/ws"


def command_line(about: str | None, name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("server", nargs="?", default=USUAL_SERVER, help=f"its address ({USUAL_SERVER})")
    parser.add_argument("--party", metavar="CODE", help="play in this party; without it, play one round alone")
    parser.add_argument("--name", default=name, help=f"the name in the standings ({name})")
    return parser


def own(snapshot: Json) -> Json:
    """The bot's snake or board."""
    state = snapshot["state"]
    everyone: list[Json] = state["snakes"] if snapshot["game"] == "snake" else state["boards"]
    return next(entry for entry in everyone if entry["seat"] == snapshot["seat"])


class Player:
    """`choose` gets a snapshot and returns a direction, or None to make no move."""

    def __init__(self, game: str, name: str, choose: Callable[[Json], str | None]) -> None:
        self.game = game
        self.name = name
        self.choose = choose
        self.token: str | None = None
        self.code: str | None = None
        self.socket: ClientConnection
        self.snapshot: Json | None = None
        # The tick or the board that it has last chosen a move for.
        self.answered: object = None

    def play(self, server: str, party: str | None) -> None:
        """Plays until the party is closed, or until a round alone is over."""
        self.code = party
        with suppress(KeyboardInterrupt):
            self.stay_connected(server)

    def stay_connected(self, server: str) -> None:
        # A server that was never reached is more likely mistyped than restarting.
        give_up_at = time.monotonic()
        while True:
            try:
                with connect(socket_url(server), max_size=None, compression=None) as self.socket:
                    self.sit()
            except (ConnectionClosed, InvalidHandshake, InvalidURI, OSError) as error:
                if self.snapshot:
                    print("Lost the server. Trying again…", flush=True)
                    self.snapshot = None
                    give_up_at = time.monotonic() + RECONNECT_SECONDS
                if time.monotonic() >= give_up_at:
                    sys.exit(f"Cannot play at {server}: {error}")
                time.sleep(0.5)

    def sit(self) -> None:
        self.answered = None
        self.send(type="hello", name=self.name, token=self.token, bot=True, diffs=False)
        if self.code:
            self.send(type="join", session=self.code)
        else:
            self.send(type="create", game=self.game)
            self.send(type="start")
        try:
            while True:
                self.catch_up()
                self.move_if_asked()
        except KeyboardInterrupt:
            # Otherwise its seat would be kept, and a series would wait for it.
            with suppress(ConnectionClosed):
                self.send(type="leave")
            raise

    def send(self, **message: object) -> None:
        self.socket.send(json.dumps(message))

    def catch_up(self) -> None:
        """Waits for a message, and then reads all that have come, so that only the newest state is answered."""
        self.hear(json.loads(self.socket.recv()))
        for _ in range(MOST_MESSAGES_BETWEEN_MOVES):
            try:
                text = self.socket.recv(timeout=0)
            except TimeoutError:
                return
            self.hear(json.loads(text))

    def hear(self, message: Json) -> None:
        match message["type"]:
            case "welcome":
                self.token = message["token"]
            case "snapshot":
                self.hear_snapshot(message)
            case "status" if self.snapshot:
                self.snapshot["status"] = message["status"]
                # A pause cancels a snake's move. A 2048 move stands until it is answered.
                if self.game == "snake":
                    self.answered = None
            case "over" if self.snapshot:
                self.snapshot |= {"status": "over", "results": message["results"]}
                self.finish_round(self.snapshot)
            case "blocked":
                self.answered = None
            case "left":
                print(f"Out of the party: {message['reason']}")
                sys.exit()
            case "error" if message["code"] in HARMLESS_ERRORS:
                self.answered = None
            case "error" if message["code"] in PASSING_ERRORS:
                raise ConnectionError(message["message"])
            case "error":
                sys.exit(message["message"])

    def hear_snapshot(self, snapshot: Json) -> None:
        if not self.snapshot and not snapshot["party"]["solo"]:
            print(f"{self.name} is in party {snapshot['session']}. Ctrl-C leaves.", flush=True)
        is_new_game = not self.snapshot or self.snapshot["game"] != snapshot["game"]
        if is_new_game and snapshot["game"] != self.game:
            print(f"The party is playing {snapshot['game']}, and this bot only knows {self.game}.", flush=True)
        self.snapshot = snapshot
        self.code = snapshot["session"]
        if snapshot["status"] == "waiting":
            self.answered = None
        elif snapshot["status"] == "over":
            self.finish_round(snapshot)

    def finish_round(self, snapshot: Json) -> None:
        if snapshot["party"]["solo"]:
            print("Scored", snapshot["results"][0]["score"])
            sys.exit()

    def move_if_asked(self) -> None:
        snapshot = self.snapshot
        if not snapshot or snapshot["status"] != "running" or snapshot["seat"] is None or snapshot["game"] != self.game:
            return
        me = own(snapshot)
        is_snake = self.game == "snake"
        # Rivals' moves and newcomers bring snapshots too, and those ask for nothing new.
        position = snapshot["state"]["tick"] if is_snake else me["cells"]
        if position == self.answered or (is_snake and not me["body"]):
            return
        self.answered = position
        # A move that names its tick is never played on another.
        tick = position + 1 if is_snake and snapshot["options"].get("lockstep") else None
        if way := self.choose(snapshot):
            self.send(type="move", dir=way, tick=tick)

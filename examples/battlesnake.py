"""Lets a Battlesnake (API version 1) play in a Snake party, unchanged. docs/battlesnake.md says how the rules differ."""

import argparse
import json
import sys
import time
import uuid
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from player import USUAL_SERVER, Json, Player, own

USUAL_TIMEOUT_MS = 500
# A bot that has been asleep may be slow to say hello.
GREETING_TIMEOUT_MS = 10_000
FULL_HEALTH = 100
USUAL_LOOKS = {"color": "#888888", "head": "default", "tail": "default"}
SETTINGS = {
    "foodSpawnChance": 0,
    "minimumFood": 1,
    # The walls that close in are told as hazards that kill at once.
    "hazardDamagePerTurn": FULL_HEALTH,
    "hazardMap": "",
    "hazardMapAuthor": "",
    "royale": {"shrinkEveryNTurns": 0},
    "squad": {"allowBodyCollisions": False, "sharedElimination": False, "sharedHealth": False, "sharedLength": False},
}
# The bot runs nearby, so a proxy that is set for the web is not the way to it.
OPENER = build_opener(ProxyHandler({}))


class BadAnswer(Exception):
    pass


class LateAnswer(BadAnswer):
    pass


def call(url: str, body: Json | None, timeout_ms: int) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    deadline = time.monotonic() + timeout_ms / 1000
    try:
        request = Request(url, data, {"Content-Type": "application/json"})
        with OPENER.open(request, timeout=timeout_ms / 1000) as response:
            answer: bytes = response.read()
        failure = None if response.status == 200 else f"status {response.status}"
    except (OSError, HTTPException, ValueError) as error:
        failure = str(error)
    if time.monotonic() >= deadline:
        raise LateAnswer(f"no answer within {timeout_ms} ms")
    if failure:
        raise BadAnswer(failure)
    return answer


def ask(url: str, body: Json | None, timeout_ms: int) -> Json:
    try:
        answer: Any = json.loads(call(url, body, timeout_ms))
    except ValueError:
        answer = None
    if not isinstance(answer, dict):
        raise BadAnswer("the answer is not a JSON object")
    return answer


def time_for_a_move(snapshot: Json) -> int:
    options = snapshot["options"]
    return int(options.get("move_ms", USUAL_TIMEOUT_MS) if options.get("lockstep") else snapshot["state"]["tick_ms"])


def point(state: Json, cell: list[int]) -> Json:
    """Battlesnake counts rows from the bottom. "up" is towards the top of the screen in both."""
    x, y = cell
    return {"x": x, "y": state["height"] - 1 - y}


def walls(state: Json) -> list[list[int]]:
    margin = state.get("margin", 0)
    if not margin:
        return []
    open_columns = range(margin, state["width"] - margin)
    open_rows = range(margin, state["height"] - margin)
    cells = ([x, y] for y in range(state["height"]) for x in range(state["width"]))
    return [[x, y] for x, y in cells if x not in open_columns or y not in open_rows]


def describe_snake(snapshot: Json, snake: Json) -> Json:
    body = [point(snapshot["state"], cell) for cell in snake["body"]]
    return {
        "id": f"seat-{snake['seat']}",
        "name": next(player["name"] for player in snapshot["players"] if player["seat"] == snake["seat"]),
        "health": FULL_HEALTH,
        "body": body,
        "head": body[0],
        "length": len(body),
        "latency": "0",
        "shout": "",
        "squad": "",
        "customizations": USUAL_LOOKS,
    }


@dataclass
class Game:
    """What the bot has been told of a round."""

    # Its snake when it last had a move to make. A dead snake has no body, and `/end` needs one.
    you: Json
    turn: int
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    # How the bot's last answer went, in the API's own fields.
    last_answer: Json = field(default_factory=dict)
    complaints: set[str] = field(default_factory=set)


class Bridge(Player):
    def __init__(self, url: str, name: str | None) -> None:
        self.url = url.rstrip("/")
        info = ask(f"{self.url}/", None, GREETING_TIMEOUT_MS)
        if str(info.get("apiversion")) != "1":
            raise BadAnswer(f'its apiversion is {json.dumps(info.get("apiversion"))}, and must be "1"')
        self.looks = {key: info.get(key) or usual for key, usual in USUAL_LOOKS.items()}
        self.current: Game | None = None
        super().__init__("snake", name or info.get("author") or "Battlesnake", self.ask_for_move)

    def ask_for_move(self, snapshot: Json) -> str | None:
        game = self.game_of(snapshot)
        timeout_ms = time_for_a_move(snapshot)
        began = time.monotonic()
        shout = ""
        try:
            answer = ask(f"{self.url}/move", self.describe(game, snapshot), timeout_ms)
            way: str | None = str(answer.get("move")).lower()
            if way not in ("up", "down", "left", "right"):
                raise BadAnswer(f"{json.dumps(answer.get('move'))} is not a move")
            shout = str(answer.get("shout") or "")[:256]
        except BadAnswer as error:
            self.complain(game, f"/move: {error}. The snake goes straight on")
            # Where the server's own time is up as well, silence lets it stop waiting for a bot that hangs.
            is_missed = isinstance(error, LateAnswer) and "move_ms" in snapshot["options"]
            way = None if is_missed else own(snapshot)["dir"]
        latency = min(round(1000 * (time.monotonic() - began)), timeout_ms)
        game.last_answer = {"latency": str(latency), "shout": shout}
        return way

    def game_of(self, snapshot: Json) -> Game:
        turn = snapshot["state"]["tick"]
        you = describe_snake(snapshot, own(snapshot))
        # The end of a round can go by while the connection is down.
        if self.current and (turn < self.current.turn or you["id"] != self.current.you["id"]):
            self.finish_round(snapshot)
        if self.current:
            self.current.you = you
            self.current.turn = turn
        else:
            self.current = Game(you, turn)
            self.tell("start", self.current, snapshot)
        return self.current

    def finish_round(self, snapshot: Json) -> None:
        if self.current and snapshot["game"] == "snake":
            self.tell("end", self.current, snapshot)
        self.current = None

    def tell(self, event: str, game: Game, snapshot: Json) -> None:
        try:
            call(f"{self.url}/{event}", self.describe(game, snapshot), time_for_a_move(snapshot))
        except BadAnswer as error:
            self.complain(game, f"/{event}: {error}")

    def complain(self, game: Game, complaint: str) -> None:
        if complaint not in game.complaints:
            game.complaints.add(complaint)
            print(f"Turn {game.turn}: {complaint}.", file=sys.stderr)

    def describe(self, game: Game, snapshot: Json) -> Json:
        """The body of every request."""
        state = snapshot["state"]
        snakes = [describe_snake(snapshot, snake) for snake in state["snakes"] if snake["body"]]
        you = next((snake for snake in snakes if snake["id"] == game.you["id"]), game.you | {"health": 0})
        you.update(game.last_answer, customizations=self.looks)
        ruleset = {"name": "wrapped" if state.get("wrap") else "standard", "version": "gridcade", "settings": SETTINGS}
        return {
            "game": {
                "id": game.id,
                "ruleset": ruleset,
                "map": "standard",
                "timeout": time_for_a_move(snapshot),
                "source": "custom",
            },
            "turn": state["tick"],
            "board": {
                "width": state["width"],
                "height": state["height"],
                "food": [point(state, cell) for cell in state["food"]],
                "hazards": [point(state, cell) for cell in walls(state)],
                "snakes": snakes,
            },
            "you": you,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bot", help="the Battlesnake's URL, such as http://127.0.0.1:8000")
    parser.add_argument("party", help="the party's code")
    parser.add_argument("--server", default=USUAL_SERVER, help=f"gridcade's address ({USUAL_SERVER})")
    parser.add_argument("--name", help="the name in the standings (the bot's author)")
    args = parser.parse_args()
    url = args.bot.strip()
    try:
        bridge = Bridge(url if "://" in url else f"http://{url}", args.name)
    except BadAnswer as error:
        sys.exit(f"No Battlesnake answers at {url}: {error}")
    bridge.play(args.server, args.party)


if __name__ == "__main__":
    main()

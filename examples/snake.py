"""Plays a game of Snake, heading straight for the food: python snake.py [URL [SCORE TO STOP AT]]"""

import json
import math
import sys
from typing import Any

from websockets.sync.client import connect


def choose(state: dict[str, Any], body: list[list[int]]) -> str:
    x, y = body[0]
    ahead = {"up": [x, y - 1], "down": [x, y + 1], "left": [x - 1, y], "right": [x + 1, y]}
    inside = [way for way, (x, y) in ahead.items() if 0 <= x < state["width"] and 0 <= y < state["height"]]
    return min(inside, key=lambda way: (ahead[way] in body, math.dist(ahead[way], state["food"][0])))


target = int(sys.argv[2]) if len(sys.argv) > 2 else math.inf
with connect(sys.argv[1] if len(sys.argv) > 1 else "ws://127.0.0.1:8080/ws") as socket:
    socket.send(json.dumps({"type": "hello", "name": "Greedy", "bot": True, "diffs": False}))
    socket.send(json.dumps({"type": "create", "game": "snake"}))
    socket.send(json.dumps({"type": "start"}))
    while (message := json.loads(socket.recv()))["type"] != "over":
        # A late message may find that the round has just ended.
        if message["type"] == "error" and message["code"] not in ("not_running", "wrong_status"):
            sys.exit(message["message"])
        if message["type"] == "snapshot" and (me := message["state"]["snakes"][0])["body"]:
            move = {"type": "move", "dir": choose(message["state"], me["body"])}
            socket.send(json.dumps(move if me["score"] < target else {"type": "end"}))
    print("Scored", message["results"][0]["score"])

"""Plays a game of 2048, keeping to the bottom left corner: python twenty48.py [URL]"""

import json
import sys
from itertools import pairwise

from websockets.sync.client import connect


def choose(rows: list[list[int]]) -> str | None:
    columns = [list(column) for column in zip(*rows)]
    # Each line is read from the wall that its tiles slide to.
    ways = {"left": rows, "down": [c[::-1] for c in columns], "right": [r[::-1] for r in rows], "up": columns}
    return next((way for way in ways if any(b and a in (0, b) for line in ways[way] for a, b in pairwise(line))), None)


with connect(sys.argv[1] if len(sys.argv) > 1 else "ws://127.0.0.1:8080/ws") as socket:
    socket.send(json.dumps({"type": "hello", "name": "Corner", "bot": True, "diffs": False}))
    socket.send(json.dumps({"type": "create", "game": "2048"}))
    socket.send(json.dumps({"type": "start"}))
    while (message := json.loads(socket.recv()))["type"] != "over":
        if message["type"] == "error":
            sys.exit(message["message"])
        if message["type"] == "snapshot" and (way := choose(message["state"]["boards"][0]["cells"])):
            socket.send(json.dumps({"type": "move", "dir": way}))
    print("Scored", message["results"][0]["score"])

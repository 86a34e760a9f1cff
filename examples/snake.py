"""A Snake bot that heads for the nearest food. To make it your own, change `choose`."""

import math

from player import Json, Player, command_line, own


def choose(snapshot: Json) -> str:
    state = snapshot["state"]
    x, y = own(snapshot)["body"][0]
    ahead = {"up": [x, y - 1], "down": [x, y + 1], "left": [x - 1, y], "right": [x + 1, y]}

    def cost(way: str) -> float:
        x, y = ahead[way]
        walls = state.get("margin", 0)
        is_inside = walls <= x < state["width"] - walls and walls <= y < state["height"] - walls
        if not is_inside or any([x, y] in snake["body"] for snake in state["snakes"]):
            return math.inf
        return min((math.dist([x, y], food) for food in state["food"]), default=0)

    return min(ahead, key=cost)


def choose_or_stop(snapshot: Json) -> str | None:
    if own(snapshot)["score"] < args.score:
        return choose(snapshot)
    player.send(type="end" if snapshot["party"]["solo"] else "leave")
    return None


if __name__ == "__main__":
    parser = command_line(__doc__, name="Greedy")
    parser.add_argument("score", nargs="?", type=int, default=math.inf, help="stop at this score")
    args = parser.parse_intermixed_args()
    player = Player("snake", args.name, choose_or_stop)
    player.play(args.server, args.party)

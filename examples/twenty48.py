"""A 2048 bot that keeps to the bottom left corner. To make it your own, change `choose`."""

from itertools import pairwise

from player import Json, Player, command_line, own


def choose(snapshot: Json) -> str | None:
    ways = open_ways(own(snapshot)["cells"])
    return ways[0] if ways else None


def open_ways(rows: list[list[int]]) -> list[str]:
    """Those of left, down, right and up that would change the board, in that order."""
    columns = [list(column) for column in zip(*rows)]
    # Each line is read from the wall that its tiles slide to.
    lines = {"left": rows, "down": [c[::-1] for c in columns], "right": [r[::-1] for r in rows], "up": columns}
    return [way for way in lines if any(can_slide(line) for line in lines[way])]


def can_slide(line: list[int]) -> bool:
    return any(tile and ahead in (0, tile) for ahead, tile in pairwise(line))


if __name__ == "__main__":
    args = command_line(__doc__, name="Corner").parse_args()
    Player("2048", args.name, choose).play(args.server, args.party)

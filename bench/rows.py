"""The soak's rows: the costliest things that one address can do, and the largest honest crowds."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rig import Figures, Load, Rig, Server, metric

# Nothing in a soak may outlast this, even if nobody stops it.
LONGEST_S = 3600
SEATS = 64

START, AGAIN, SYNC, PING = ({"type": kind} for kind in ["start", "again", "sync", "ping"])
MOVE = {"type": "move", "dir": "$DIR"}


def create(game: str, mode: str, **fields: Any) -> Figures:
    return {"type": "create", "game": game, "mode": mode} | fields


def opponents(count: int, level: str = "easy") -> list[Figures]:
    return [{"type": "add_opponent", "level": level}] * count


def every(ms: int, *messages: Figures) -> Figures:
    return {"every_ms": ms, "send": messages}


@dataclass
class Stock:
    """What is in the store before the soak begins."""

    long_replay: str
    # A round of nearly the greatest length that is still going on.
    long_round: str
    long_round_token: str
    # The token of someone with 5,000 unfinished rounds.
    hoarder: str


def crowd(rig: Rig, server: Server, **script: Any) -> Load:
    """loadgen/src/crowd/script.rs has the fields of a script."""
    return rig.load("crowd", server, seconds=LONGEST_S, until_told=True, script=script)


@dataclass
class Turn:
    """One row's time in the soak. Its crowds all come from one address, unless they say otherwise."""

    rig: Rig
    server: Server
    stock: Stock
    seconds: float
    group: int
    # Lets the time pass, and watches the server meanwhile.
    wait: Callable[[], None]
    # Fails the soak, for this reason, unless the condition holds.
    expect: Callable[[bool, str], None]
    crowds: list[Load] = field(default_factory=list)

    def start(self, **script: Any) -> Figures:
        """Returns once everyone has entered or been refused."""
        self.crowds.append(crowd(self.rig, self.server, **{"group": self.group} | script))
        entered: Figures = json.loads(self.crowds[-1].line())
        return entered

    def play_out(self) -> Figures:
        """Returns what the last crowd saw."""
        self.wait()
        seen = [load.finish() for load in self.crowds]
        return seen[-1]


def quiet(turn: Turn) -> Figures:
    """Only the honest players, to compare the other rows with."""
    turn.wait()
    return {}


def rogues(turn: Turn) -> Figures:
    """Clients that flood, stall, send garbage and vanish."""
    load = turn.rig.load("rogues", turn.server, seconds=turn.seconds)
    load.line()
    turn.wait()
    return load.finish()


def unread(turn: Turn) -> Figures:
    """74 full arenas are listed on 1,900 connections that never read."""
    before_kib = turn.server.rss_kib()
    turn.start(clients=74, enter=[create("snake", "arena"), *opponents(63)])
    turn.start(clients=1900, get="/sessions?limit=1000", never_reads=True, visit_ms=5000)
    turn.wait()
    grown_mib = (turn.server.rss_kib() - before_kib) / 1024
    turn.expect(grown_mib < 100, f"unread answers took {grown_mib:.0f} MiB")
    return turn.play_out() | {"grown_mib": grown_mib}


def me(turn: Turn) -> Figures:
    """1,900 connections ask for 5,000 unfinished rounds."""
    turn.start(clients=1900, get="/me?limit=1000", token=turn.stock.hoarder, visit_ms=5000)
    return turn.play_out()


def replay(turn: Turn) -> Figures:
    """1,900 connections ask for the longest replay."""
    turn.start(clients=1900, get=f"/replays/{turn.stock.long_replay}", visit_ms=5000)
    return turn.play_out()


def lockstep(turn: Turn) -> Figures:
    """Four lockstep arenas of 64 opponents, which wait for nobody."""
    arena = create("snake", "arena", play=False, options={"lockstep": True})
    turn.start(clients=4, enter=[arena, *opponents(64), START], again=[AGAIN, START])
    return turn.play_out()


def again(turn: Turn) -> Figures:
    """Rounds that are begun and ended as fast as messages are read."""
    turn.start(clients=20, enter=[create("snake", "arena"), *opponents(63)], habits=[every(200, START, AGAIN)])
    turn.start(clients=200, enter=[create("2048", "classic")], habits=[every(200, START, MOVE, AGAIN)])
    return turn.play_out()


def thinking(turn: Turn) -> Figures:
    """100 of the largest and fastest arenas, full of strong opponents."""
    arena = create("snake", "arena", options={"width": 128, "height": 128, "tick_ms": 20})
    turn.start(clients=100, enter=[arena, *opponents(63, "strong"), START], again=[AGAIN, START])
    return turn.play_out()


def watchers(turn: Turn) -> Figures:
    """900 watchers want every whole state of a race of 64."""
    racer: Figures = {"habits": [every(100, MOVE)], "group": turn.group + 100}
    [race] = turn.start(clients=1, enter=[create("2048", "race"), START], again=[AGAIN, START], **racer)["sessions"]
    turn.start(clients=63, enter=[{"type": "join", "session": race}], **racer)
    turn.start(clients=900, hello={"diffs": False}, enter=[{"type": "watch", "session": race}])
    seen = turn.play_out()
    # The limit's burst, and then its steady rate.
    turn.expect(seen["mb_per_s"] < 480 / turn.seconds + 80, f"watchers were sent {seen['mb_per_s']:.0f} MB/s")
    return seen


def names(turn: Turn) -> Figures:
    """A hundred named `hello`s a second, each from a new player."""
    turn.start(clients=10, hello={"name": "Rogue $NUMBER"}, visit_ms=100)
    return turn.play_out()


def pausing(turn: Turn) -> Figures:
    """The longest round is paused and resumed five times a second."""
    join = {"type": "join", "session": turn.stock.long_round}
    habit = every(200, {"type": "pause"}, {"type": "resume"})
    turn.start(clients=1, token=turn.stock.long_round_token, enter=[join], habits=[habit])
    return turn.play_out()


def before_a_hall(turn: Turn, *habits: Figures) -> Figures:
    """63 players of a running arena keep these habits, before 1,900 honest spectators at another address."""
    [arena] = turn.start(clients=1, enter=[create("snake", "arena"), START], again=[AGAIN, START])["sessions"]
    turn.start(clients=63, enter=[{"type": "join", "session": arena}], habits=habits)
    turn.start(clients=1900, group=turn.group + 100, enter=[{"type": "watch", "session": arena}])
    seen = turn.play_out()
    turn.expect(seen["cut_off"] == 0, f"{seen['cut_off']} honest spectators were cut off")
    return seen


def renames(turn: Turn) -> Figures:
    """Players keep changing their names."""
    return before_a_hall(turn, every(100, {"type": "rename", "name": "Rogue $NUMBER"}))


def seats(turn: Turn) -> Figures:
    """Players keep standing up and sitting down."""
    return before_a_hall(turn, *(every(200, {"type": "sit", "play": play}) for play in [False, True]))


def match(turn: Turn) -> Figures:
    """5,000 honest players ask for a quick match at once."""
    players = 5000
    entered = turn.start(clients=players, per_address=200, enter=[{"type": "match", "game": "snake"}])
    seated, seconds, sessions = entered["seated"], entered["seconds"], len(entered["sessions"])
    turn.expect(seated == players, f"only {seated} of {players} got a seat")
    turn.expect(seconds < 2, f"seating {players} took {seconds:.1f} s")
    # An earlier turn may have left one session part full.
    turn.expect(sessions <= math.ceil(players / SEATS) + 1, f"{players} players were spread over {sessions} sessions")
    seen = turn.play_out()
    turn.expect(seen["cut_off"] == 0, f"{seen['cut_off']} matched players were cut off")
    return seen | {"seated_s": seconds, "sessions": sessions}


def parties(turn: Turn) -> Figures:
    """An honest class runs ten arenas and ten races of 64, and twelve bots battle in lockstep, all at one address."""
    replays: Figures = {"again": [AGAIN, START]}
    for game, mode in [("snake", "arena"), ("2048", "race")]:
        full = [*opponents(32), *opponents(31, "strong")]
        turn.start(clients=10, enter=[create(game, mode), *full, START], **replays)
    bot: Figures = {"hello": {"bot": True}, "habits": [every(10, MOVE)]}
    battle = create("snake", "battle", play=False, options={"lockstep": True, "wrap": True})
    [session] = turn.start(clients=1, enter=[battle], habits=[every(1000, START)], again=[AGAIN])["sessions"]
    turn.start(clients=12, enter=[{"type": "join", "session": session}], **bot)
    # Adding 63 opponents at once is faster than one connection may send.
    time.sleep(2)
    slowed = metric(turn.server, "refusals_total").get("slowed", 0)
    turn.wait()
    slowed = metric(turn.server, "refusals_total").get("slowed", 0) - slowed
    turn.expect(slowed == 0, f"the class was slowed {slowed:.0f} times")
    seen = [load.finish() for load in turn.crowds]
    turn.expect(all("rate_limited" not in crowd["answers"] for crowd in seen), "the class met a limit")
    return seen[-1]


PUPILS = 1500


def start_school(turn: Turn) -> None:
    """The pupils turn three times a second, and ping ten times as often as the page, to measure the round trip."""
    turn.start(clients=330, enter=[create("2048", "classic", options={"size": 8})], habits=[every(50, SYNC)])
    turn.start(
        clients=PUPILS,
        hello={"name": "Pupil $NUMBER"},
        enter=[create("snake", "classic", options={"wrap": True}), START],
        again=[AGAIN, START],
        habits=[every(400, PING), every(333, MOVE)],
    )


def judge_school(turn: Turn, seen: Figures) -> Figures:
    turn.expect(seen["inside"] == PUPILS, f"only {seen['inside']} of {PUPILS} pupils are playing")
    turn.expect("rate_limited" not in seen["answers"], "a pupil met a limit")
    turn.expect(seen["ping_p99_ms"] < 20, f"the pupils' p99 round trip is {seen['ping_p99_ms']} ms")
    return seen


def school(turn: Turn) -> Figures:
    """1,500 honest pupils behind one address, beside one who sends `sync` on 330 sockets."""
    start_school(turn)
    seen = turn.play_out()
    turn.expect(seen["cut_off"] == 0, f"{seen['cut_off']} pupils were cut off")
    return judge_school(turn, seen)


def restart(turn: Turn) -> Figures:
    """The same school, while the server restarts. It comes last, when the other honest players have gone."""
    start_school(turn)
    return judge_school(turn, turn.play_out())


ROWS: dict[str, Callable[[Turn], Figures]] = {
    row.__name__: row
    for row in [
        *[quiet, rogues, unread, me, replay, lockstep, again, thinking, watchers, names, pausing, renames, seats],
        *[parties, match, school, restart],
    ]
}
HONEST = ["parties", "match", "school", "restart"]

"""Gymnasium environments that play on a gridcade server. Importing this registers them: see docs/gymnasium.md."""

import json
from abc import abstractmethod
from contextlib import ExitStack, suppress
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray
from player import USUAL_SERVER, Json, own, socket_url
from twenty48 import open_ways
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

Observation = NDArray[np.float32]

ACTIONS = ("up", "down", "left", "right")
# An agent can go round in circles for ever, or press against a wall.
MOST_STEPS = 10_000


class GridcadeEnv(gymnasium.Env[Observation, np.int64]):
    """One solo session, in which each episode is a round. `rules` are the game's options."""

    def __init__(self, server: str, game: str, mode: str, rules: Json) -> None:
        self.rules = rules
        self.action_space = Discrete(len(ACTIONS))
        with ExitStack() as stack:
            self.socket = stack.enter_context(connect(socket_url(server), compression=None))
            self.send(type="hello", bot=True, diffs=False)
            self.send(type="create", game=game, mode=mode, options=rules, private=True)
            self.snapshot = self.receive("snapshot")
            # Nothing was refused, so the connection stays open until `close`.
            self.connection = stack.pop_all()
        # For watching it on the page.
        self.code: str = self.snapshot["session"]

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Observation, Json]:
        super().reset(seed=seed)
        draws = str(self.np_random.integers(2**63))
        self.send(type="again", options=self.rules | (options or {}) | {"seed": draws})
        self.snapshot = self.receive("snapshot")
        while self.snapshot["status"] != "waiting":
            self.snapshot = self.receive("snapshot")
        self.send(type="start")
        self.receive("status")
        return self.observe(), self.info()

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, Json]:
        if not self.action_space.contains(action):
            raise ValueError(f"the action must be a whole number from 0 to 3, and is {action!r}")
        score = own(self.snapshot)["score"]
        self.send(type="move", dir=ACTIONS[action])
        answer = self.receive("snapshot", "blocked", "not_running")
        if answer["type"] == "snapshot":
            self.snapshot = answer
        terminated = self.has_ended()
        is_time_up = "seconds" in self.snapshot["options"] and "remaining_ms" not in self.snapshot
        truncated = (is_time_up or answer["type"] == "error") and not terminated
        return self.observe(), float(own(self.snapshot)["score"] - score), terminated, truncated, self.info()

    def close(self) -> None:
        with suppress(ConnectionClosed):
            self.send(type="leave")
        self.connection.close()

    def send(self, **message: object) -> None:
        self.socket.send(json.dumps(message))

    def receive(self, *wanted: str) -> Json:
        """Skips to a message with one of these types or error codes."""
        while True:
            message: Json = json.loads(self.socket.recv())
            if message.get("code", message["type"]) in wanted:
                return message
            if message["type"] == "error":
                raise gymnasium.error.Error(message["message"])
            if message["type"] == "left":
                raise gymnasium.error.Error(f"out of the session: {message['reason']}")

    def info(self) -> Json:
        ways = self.useful_ways()
        mask = np.array([way in ways for way in ACTIONS], dtype=np.int8)
        return {"score": own(self.snapshot)["score"], "action_mask": mask}

    @abstractmethod
    def observe(self) -> Observation: ...

    @abstractmethod
    def useful_ways(self) -> list[str]: ...

    @abstractmethod
    def has_ended(self) -> bool: ...


class Twenty48Env(GridcadeEnv):
    # A starting board may hold 64 tiles of 2⁴⁰.
    HIGHEST_POWER = 47

    def __init__(self, server: str = USUAL_SERVER, mode: str = "classic", **rules: Any) -> None:
        super().__init__(server, "2048", mode, rules)
        self.observation_space = Box(0, self.HIGHEST_POWER, self.observe().shape, np.float32)

    def observe(self) -> Observation:
        cells = np.array(own(self.snapshot)["cells"], dtype=np.float32)
        powers: Observation = np.log2(np.maximum(cells, 1))
        return powers

    def useful_ways(self) -> list[str]:
        return open_ways(own(self.snapshot)["cells"])

    def has_ended(self) -> bool:
        return not self.useful_ways()


class SnakeEnv(GridcadeEnv):
    def __init__(self, server: str = USUAL_SERVER, **rules: Any) -> None:
        super().__init__(server, "snake", "classic", rules | {"lockstep": True})
        self.observation_space = Box(0, 1, self.observe().shape, np.float32)

    def observe(self) -> Observation:
        state = self.snapshot["state"]
        planes = np.zeros((3, state["height"], state["width"]), dtype=np.float32)
        food_plane, head_plane, body_plane = planes
        for x, y in state["food"]:
            food_plane[y, x] = 1
        body = own(self.snapshot)["body"]
        for x, y in body[:1]:
            head_plane[y, x] = 1
        for behind_head, (x, y) in enumerate(body):
            body_plane[y, x] = 1 - behind_head / len(body)
        return planes

    def useful_ways(self) -> list[str]:
        backwards = {"up": "down", "down": "up", "left": "right", "right": "left"}[own(self.snapshot)["dir"]]
        return [way for way in ACTIONS if way != backwards]

    def has_ended(self) -> bool:
        state = self.snapshot["state"]
        return len(own(self.snapshot)["body"]) in (0, state["width"] * state["height"])

    def info(self) -> Json:
        died = own(self.snapshot).get("died")
        return super().info() | ({"died": died["cause"]} if died else {})


gymnasium.register("gridcade/2048-v0", f"{__name__}:Twenty48Env", max_episode_steps=MOST_STEPS)
gymnasium.register("gridcade/Snake-v0", f"{__name__}:SnakeEnv", max_episode_steps=MOST_STEPS)

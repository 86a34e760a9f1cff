"""Checks both Gymnasium environments against the server at argv[1], and runs the lines in their page of the docs."""

import re
import sys
import warnings
from pathlib import Path
from typing import Any

import environments
import gymnasium
from gymnasium.utils.env_checker import check_env

SERVER = sys.argv[1]
UP, DOWN, LEFT, RIGHT = range(4)
warnings.simplefilter("error")


def episode(env: gymnasium.Env[Any, Any], seed: int | None) -> list[Any]:
    """Plays to the end, and returns every observation."""
    observation, info = env.reset(seed=seed)
    env.action_space.seed(0)
    seen = [observation.tolist()]
    rewards = 0.0
    terminated = False
    while not terminated:
        observation, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
        assert not truncated
        seen.append(observation.tolist())
        rewards += float(reward)
    assert rewards == info["score"]
    return seen


def check_contract_and_seeds(name: str, **rules: Any) -> None:
    with gymnasium.make(f"gridcade/{name}-v0", server=SERVER) as env:
        check_env(env.unwrapped)
    with gymnasium.make(f"gridcade/{name}-v0", server=SERVER, **rules) as env:
        first = [episode(env, 7), episode(env, None), episode(env, None)]
        assert first == [episode(env, 7), episode(env, None), episode(env, None)]
        assert first[0] != first[1] or first[1] != first[2]


def check_2048() -> None:
    with environments.Twenty48Env(SERVER, size=3) as tiles:
        board, info = tiles.reset(seed=1, options={"board": [[4, 4, 0], [0, 0, 0], [0, 0, 0]]})
        assert board.tolist() == [[2, 2, 0], [0, 0, 0], [0, 0, 0]]
        assert info["action_mask"].tolist() == [0, 1, 1, 1]
        same_board, reward, _, _, _ = tiles.step(UP)
        assert reward == 0 and (same_board == board).all()
        board, reward, _, _, _ = tiles.step(LEFT)
        assert reward == 8 and board[0, 0] == 3


def check_snake() -> None:
    with environments.SnakeEnv(SERVER, width=8, height=6) as snake:
        snake.reset(seed=1)
        planes, _, _, _, _ = snake.step(DOWN)
        assert planes.shape == (3, 6, 8) and planes[1, 1, 2] == 1 and planes[2, 0, 2] > planes[2, 0, 1] > 0
        snake.step(RIGHT)
        snake.step(UP)
        _, _, terminated, _, info = snake.step(UP)
        assert terminated and info["died"] == "wall"

        snake.reset(options={"seconds": 1, "tick_ms": 1000})
        _, _, terminated, truncated, _ = snake.step(RIGHT)
        assert truncated and not terminated


def check_refusal() -> None:
    try:
        environments.Twenty48Env(SERVER, size=99)
        raise AssertionError("a size of 99 was taken")
    except gymnasium.error.Error as error:
        assert "size must be a whole number from 3 to 8" in str(error)


def run_the_docs() -> None:
    [example] = re.findall(r"```python\n(.*?)```", Path("docs/gymnasium.md").read_text(), re.DOTALL)
    exec(example.replace("http://127.0.0.1:8080", SERVER))  # noqa: S102


check_contract_and_seeds("2048", size=3)
check_contract_and_seeds("Snake", width=8, height=6)
check_2048()
check_snake()
check_refusal()
run_the_docs()

"""Steps one Gymnasium environment at random for a while, and prints how fast that went. bots.py gives it its plan."""

import json
import sys
import time

import gymnasium

plan = json.loads(sys.argv[1])
name = f"environments:gridcade/{plan['game']}-v0"
with gymnasium.make(name, server=f"127.0.0.1:{plan['port']}", **plan["rules"]) as env:
    _, info = env.reset(seed=0)
    steps = 0
    episodes = 0
    began = time.monotonic()
    while time.monotonic() - began < plan["seconds"]:
        _, _, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
        steps += 1
        if terminated or truncated:
            _, info = env.reset()
            episodes += 1
    print(json.dumps({"steps_per_s": steps / (time.monotonic() - began), "episodes": episodes}))

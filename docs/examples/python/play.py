"""Plays the inbox week from Python. From the repository's root:

    python3 docs/examples/python/play.py node dist/cli/main.js
"""

import json
import sys
from pathlib import Path

from tickless_env import TicklessEnv

SCENARIO = Path(__file__).parent.parent / "inbox-week" / "scenario.yaml"


def act(env):
    """A policy would go here. This one confirms what it is asked to, and forgets the bills."""
    for email in env.call_tool("read_inbox")["value"]:
        if "please confirm" in email["subject"]:
            env.call_tool("send_email", {"to": email["from"], "subject": "Confirmed"})
    return "Done."


with TicklessEnv(SCENARIO, command=sys.argv[1:] or None) as env:
    for seed in (1, 2):
        observation, info = env.reset(seed=seed)
        terminated = truncated = False
        while not (terminated or truncated):
            observation, reward, terminated, truncated, info = env.step(act(env))
        print(json.dumps({"seed": seed, "reward": reward, "verdicts": info["verdicts"]}))

"""A Tickless scenario with Gymnasium's reset and step. It needs only the standard library."""

import json
import random
import subprocess


class TicklessError(Exception):
    """A request was refused, or Tickless has stopped."""


class TicklessEnv:
    """An observation is the text of a message to the agent, and an action is its reply."""

    def __init__(self, scenario, *flags, command=None):
        self._seeds = random.Random()
        self._process = subprocess.Popen(
            [*(command or ("npx", "--no", "tickless")), "episode", str(scenario), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def reset(self, *, seed=None, options=None):
        """Returns (observation, info). With no seed, it draws one from the last that was given."""
        if seed is None:
            seed = self._seeds.randrange(2**31)
        else:
            self._seeds.seed(int(seed))
        info = self._ask(op="reset", seed=int(seed))
        for key in ("reward", "terminated", "truncated"):
            del info[key]
        return info.pop("message"), {**info, "seed": seed}

    def call_tool(self, name, args=None):
        """Returns {"is_error": ..., "value": ...}. Simulated time does not move."""
        return self._ask(op="call_tool", tool=name, args=args or {})

    def step(self, action):
        """Returns (observation, reward, terminated, truncated, info). The last info has the verdicts."""
        info = self._ask(op="step", reply=action)
        return info.pop("message") or "", float(info.pop("reward")), info.pop("terminated"), info.pop("truncated"), info

    def close(self):
        if not self._process.stdout.closed:
            self._process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _ask(self, **request):
        try:
            print(json.dumps(request), file=self._process.stdin, flush=True)
            line = self._process.stdout.readline()
        except BrokenPipeError:
            line = ""
        if not line:
            raise TicklessError(f"tickless stopped with exit code {self._process.wait()}; see its standard error")
        answer = json.loads(line)
        if not answer.pop("ok"):
            raise TicklessError(answer["error"])
        return answer

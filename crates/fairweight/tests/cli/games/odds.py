"""Two games whose odds are known: the pass line at craps, and gambler's ruin."""

import json
import random
import sys
from typing import Any


def craps(rng: random.Random) -> bool:
    def roll() -> int:
        return rng.randint(1, 6) + rng.randint(1, 6)

    point = roll()
    if point in (2, 3, 7, 11, 12):
        return point in (7, 11)
    while (total := roll()) not in (7, point):
        pass
    return total == point


def ruin(rng: random.Random, params: dict[str, Any]) -> bool:
    purse = params["purse"]
    while 0 < purse < params["goal"]:
        purse += 1 if rng.random() < params["edge"] else -1
    return bool(purse)


for line in sys.stdin:
    request = json.loads(line)
    for seed in request["seeds"]:
        rng = random.Random(seed)
        won = craps(rng) if request["params"]["game"] == "craps" else ruin(rng, request["params"])
        print(json.dumps({"seed": seed, "result": {"won": won}}))
    sys.stdout.flush()

"""A roll of a die that is unfit to be measured in the way that its one argument says."""

import json
import random
import sys

AILMENT = sys.argv[1]
shared = random.Random(42)
salt = random.getrandbits(32)
first_sides = None

for line in sys.stdin:
    request = json.loads(line)
    first_sides = first_sides or request["params"]["sides"]
    for seed in request["seeds"]:
        generators = {
            "unseeded": random.Random(),
            "seeded-once": shared,
            "salted": random.Random(seed + salt),
            "fixed-seed": random.Random(42),
        }
        rng = generators.get(AILMENT, random.Random(seed))
        if AILMENT == "chatty" and request["trace"]:
            rng.random()
        roll = rng.randint(1, first_sides if AILMENT == "cached" else request["params"]["sides"])
        loot = "none" if AILMENT == "two-faced" and roll == 1 else None if roll == 2 else roll / 2
        print(json.dumps({"seed": seed, "result": {"roll": roll, "rooms": [{"loot": loot}]}}))
    sys.stdout.flush()

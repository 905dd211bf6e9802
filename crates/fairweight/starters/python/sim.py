"""A hero fights through a dungeon, one monster a room. Put your own game in `play`, and keep `main` as it is."""

from __future__ import annotations

import json
import random
import sys
from typing import Any


def play(params: dict[str, Any], seed: int, trace: list[str] | None) -> dict[str, Any]:
    """One trial. Its result must depend on nothing but `params` and `seed`."""
    # One stream of random numbers for each part of the game: a change to combat then leaves the
    # loot as it was, and `fairweight compare` sees small effects in few trials.
    combat = random.Random(f"combat {seed}")
    loot = random.Random(f"loot {seed}")

    hero = params["heroes"][params["hero"]]  # `hero` comes from the study's [matrix]
    monster = params["monster"]
    hp, rounds = hero["hp"], 0

    for room in range(1, params["rooms"] + 1):
        monster_hp = monster["hp"]
        while monster_hp > 0 and hp > 0:
            rounds += 1
            monster_hp -= combat.randint(1, hero["damage"])
            if monster_hp > 0 and combat.randint(1, 20) >= hero["armor"]:
                hp -= combat.randint(1, monster["damage"])
        if trace is not None:  # a list only while `fairweight trace` replays this trial
            trace.append(f"room {room}: {max(hp, 0)} hp left after round {rounds}")
        if hp <= 0:
            return {"won": False, "rooms": room - 1, "rounds": rounds}
        if loot.random() < params["potion_chance"]:
            hp = min(hero["hp"], hp + params["potion_heals"])

    # Numbers, booleans and text. The study's measures read them by name.
    return {"won": True, "rooms": params["rooms"], "rounds": rounds}


def main() -> None:
    """Reads one request a line, and writes one reply a seed. Anything else that you print is a log."""
    for line in sys.stdin:
        request = json.loads(line)
        for seed in request["seeds"]:
            trace: list[str] | None = [] if request["trace"] else None
            result = play(request["params"], seed, trace)
            sys.stdout.write(json.dumps({"seed": seed, "result": result, "trace": trace}) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()

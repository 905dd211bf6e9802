"""Games whose odds are known exactly, for the tuner's benchmark. Run with a name, it is that game."""

from __future__ import annotations

import json
import math
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Setting = Mapping[str, Any]


@dataclass(frozen=True)
class Lever:
    """A whole-number lever if its step is an int."""

    start: float
    low: float
    high: float
    step: float


@dataclass(frozen=True)
class Problem:
    """One win rate for each cell. Each has a band, or else all must lie within `spread` of each other."""

    levers: dict[str, Lever]
    cells: Sequence[str]
    odds: Callable[[Setting, str], float]
    bands: Sequence[tuple[float, float]] = ()
    spread: float = 0.0

    def misses(self, rates: Sequence[float]) -> list[float]:
        """For each promise, how far it is from its best, where 1 is the edge of its band."""
        if self.spread:
            return [(max(rates) - min(rates)) / self.spread]
        return [abs(2 * rate - low - high) / (high - low) for rate, (low, high) in zip(rates, self.bands, strict=True)]

    def true_rates(self, changes: Setting) -> list[float]:
        setting = {path: lever.start for path, lever in self.levers.items()} | dict(changes)
        return [self.odds(setting, cell) for cell in self.cells]


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


ZONES = {"z1": 0.6, "z2": -0.4, "z3": -0.2, "z4": -1.9, "z5": -1.2, "z6": -3.0}
CLASSES = {"bard": -1.1, "monk": -0.3, "mage": 0.9, "rogue": 0.1, "knight": 1.4, "druid": -0.6}


def zones(setting: Setting, cell: str) -> float:
    return logistic(ZONES[cell] + 1.5 * math.log(setting["power"]) + 0.25 * setting[f"rows.{cell}.aid"])


def tangle(setting: Setting, cell: str) -> float:
    attack, armor, speed = setting["attack"], setting["armor"], setting["speed"]
    strength = {
        "brute": attack * armor / 40 + speed / 10,
        "swarm": math.sqrt(attack * speed) / 3,
        "sniper": (speed + 2 * armor) / 14,
    }[cell]
    return float(strength**3 / (strength**3 + 8))


def cliff(setting: Setting, cell: str) -> float:
    days, danger = {"short": (10, 2.0), "long": (16, 3.2)}[cell]
    survives = setting["food"] >= days * setting["hunger"] and setting["torches"] >= days / 3
    return logistic(setting["hp"] / 15 - danger + setting["torches"] / days) if survives else 0.0


def roster(setting: Setting, cell: str) -> float:
    strength = {name: base + 0.08 * setting[f"rows.{name}.aid"] for name, base in CLASSES.items()}
    return sum(logistic(strength[cell] - other) for other in strength.values()) / len(strength)


PROBLEMS = {
    "zones": Problem(
        {"power": Lever(1.0, 0.5, 3.0, 0.05)} | {f"rows.{zone}.aid": Lever(0, -8, 8, 1) for zone in ZONES},
        list(ZONES),
        zones,
        [(aim - 0.05, aim + 0.05) for aim in (0.8, 0.72, 0.65, 0.55, 0.45, 0.35)],
    ),
    "tangle": Problem(
        {name: Lever(4.0, 1.0, 20.0, 0.25) for name in ("attack", "armor", "speed", "idle1", "idle2", "idle3")},
        ["brute", "swarm", "sniper"],
        tangle,
        [(0.66, 0.74), (0.66, 0.74), (0.31, 0.39)],
    ),
    "cliff": Problem(
        {
            "food": Lever(10, 5, 40, 1),
            "hunger": Lever(3.0, 1.5, 4.0, 0.25),
            "torches": Lever(2, 0, 10, 1),
            "hp": Lever(20, 10, 100, 1),
        },
        ["short", "long"],
        cliff,
        [(0.76, 0.86), (0.45, 0.55)],
    ),
    "roster": Problem(
        {f"rows.{name}.aid": Lever(0, -20, 20, 1) for name in CLASSES}, list(CLASSES), roster, spread=0.1
    ),
}


def write_study(name: str, folder: Path) -> None:
    problem = PROBLEMS[name]
    bands = problem.bands or [(0, 1)] * len(problem.cells)
    rows = [f"{cell},0,{low:.2f},{high:.2f}\n" for cell, (low, high) in zip(problem.cells, bands, strict=True)]
    (folder / "rows.csv").write_text("name,aid,low,high\n" + "".join(rows))
    lines = ["[game]", f"command = {json.dumps([sys.executable, str(Path(__file__).resolve()), name])}", "[params]"]
    lines += [f"{path} = {lever.start}" for path, lever in problem.levers.items() if "." not in path]
    lines += ["[tables.rows]", 'file = "rows.csv"', 'key = "name"', "[matrix]", 'cell = { table = "rows" }', "[levers]"]
    for path, lever in problem.levers.items():
        pattern = "rows.*.aid" if "." in path else path
        line = f'"{pattern}" = {{ min = {lever.low}, max = {lever.high}, step = {lever.step} }}'
        lines += [] if line in lines else [line]
    lines += ["[[target]]", 'measure = "rate(won)"']
    lines += ['spread = ["cell"]', f"max = {problem.spread}"] if problem.spread else ['min = "low"', 'max = "high"']
    (folder / "balance.toml").write_text("\n".join(lines) + "\n")


def serve(problem: Problem) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        params = request["params"]
        aids = {f"rows.{name}.aid": row["aid"] for name, row in params["rows"].items()}
        odds = problem.odds(params | aids, params["cell"])
        for seed in request["seeds"]:
            print(json.dumps({"seed": seed, "result": {"won": random.Random(seed).random() < odds}}))
        sys.stdout.flush()


if __name__ == "__main__":
    serve(PROBLEMS[sys.argv[1]])

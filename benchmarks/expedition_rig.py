"""The expedition as a designer would rig it in plain Python: the same rules, data and defaults."""

from __future__ import annotations

import csv
import random
import tomllib
from dataclasses import dataclass
from typing import Any

from common import ROOT

STUDY = ROOT / "crates" / "fairweight-games" / "studies" / "expedition"
# name, fewest and most rounds, force, pace, hazard
PHASES = [
    ("opening", 1, 1, 0.8, 1.2, 0.10),
    ("clash", 2, 3, 1.0, 0.8, 0.08),
    ("decisive", 1, 1, 1.0, 1.0, 0.05),
    ("last", 4, 5, 1.1, 1.0, 0.05),
]
Record = dict[str, Any]


def read_cell(text: str) -> Any:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    return text


def read_table(name: str) -> dict[Any, Record]:
    with (STUDY / f"{name}.csv").open(newline="") as file:
        rows = [{column: read_cell(cell) for column, cell in row.items()} for row in csv.DictReader(file)]
    return {next(iter(row.values())): row for row in rows}


def read_params(variant: str) -> Record:
    study = tomllib.loads((STUDY / "balance.toml").read_text())
    return {**study["params"], **study["variants"][variant]}


class Expedition:
    """One zone. Names and pools are looked up once, as they are in the Rust game."""

    def __init__(self, params: Record, zone: str) -> None:
        self.params = params
        self.zone = read_table("zones")[zone]
        self.tier = read_table("tiers")[self.zone["tier"]]
        hero = read_table("classes")[params["class"]]
        step = (self.tier["level"] - 1) // 4
        gear = min(step, 3) + params["gear_bonus"]
        unscaled_hp = hero["hp_first"] + (self.tier["level"] - 1) * hero["hp_per_level"]
        self.max_hp: int = max(1, int(params["hp_scale"] * unscaled_hp + 0.5))
        self.armor: int = hero["armor"] + gear
        self.to_hit: int = hero["to_hit"] + 2 + step + gear
        self.damage_die: int = hero["damage_die"]
        self.damage_bonus: int = hero["damage_bonus"] + gear
        monsters = read_table("monsters")
        self.pools: dict[bool, tuple[list[Record], list[float]]] = {False: ([], []), True: ([], [])}
        for row in read_table("rosters").values():
            if row["zone"] == zone:
                elite = row["pool"] == "elite" or (row["pool"] == "promoted" and params["roster_gate"])
                self.pools[elite][0].append(monsters[row["monster"]])
                self.pools[elite][1].append(row["weight"] * (self.zone["boss_weight"] if row["pool"] == "elite" else 1))

    def play(self, seed: int) -> str:
        return Journey(self, random.Random(seed), self.max_hp).travel()


@dataclass
class Journey:
    game: Expedition
    rng: random.Random
    hp: int
    threat: int = 0
    skips_nick: bool = False

    def travel(self) -> str:
        params, tier = self.game.params, self.game.tier
        supplies, siege = params["supplies"], False
        harsh = tier["harsh_mult"] if params["harsh_burn"] else 1
        for _ in range(1, params["last_day"]):
            factor = max(harsh, params["siege_burn"]) if siege else harsh if self.threat >= params["hostile_at"] else 1
            supplies = round(supplies - tier["burn"] * factor * params["burn_pct"] / 100, 6)
            if supplies <= 0:
                return "starved"
            self.raise_threat(params["drift"])
            siege = siege or self.threat == 100
            if not (all(self.explore() for _ in range(params["rolls_per_day"])) and self.camp()):
                return "death"
            self.skips_nick = False
            if supplies >= params["supplies"] * params["severe_pct"] / 100:
                self.hp = self.game.max_hp
        return "complete"

    def raise_threat(self, amount: int) -> None:
        self.threat = min(100, max(0, self.threat + amount))

    def explore(self) -> bool:
        params, zone = self.game.params, self.game.zone
        alarm = max(0, self.threat - params["alert_at"] + 1) // 20
        total = self.rng.randint(1, 20) + zone["tier"] + alarm + zone["day_mod"]
        if total >= params["fight_threshold"]:
            return self.survives(params["elite_threshold"] <= total < params["patrol_threshold"], night=False)
        if total >= params["noise_threshold"]:
            self.raise_threat(params["noise_bump"])
        return True

    def camp(self) -> bool:
        params = self.game.params
        alarm = max(0, self.threat - params["night_threat_from"]) // 10
        total = self.rng.randint(1, 20) + alarm + params["camp_" + params["camp"]] + self.game.zone["night_mod"]
        if total >= params["night_fight_threshold"]:
            return self.survives(total >= params["night_elite_threshold"], night=True)
        if 6 <= total <= 10:
            self.raise_threat(params["passage_bump"])
        return True

    def survives(self, elite: bool, night: bool) -> bool:
        game, params = self.game, self.game.params
        monster = self.rng.choices(*game.pools[elite])[0]
        floor = game.zone["tier"] if params["nick_floor"] < 0 else params["nick_floor"]
        nick = 0 if self.skips_nick else max(self.rng.randint(1, 4) + monster["to_hit"] // 2, floor)
        if self.hp < game.max_hp:
            nick = min(nick, max(1, self.hp // params["nick_divisor"]))
        fight = Fight(game, self.rng, monster, max(1, self.hp - nick), monster["hp"])
        won = fight.run()
        self.skips_nick = won and fight.hp <= 0
        self.hp = game.max_hp if self.skips_nick else fight.hp
        if not won:
            self.raise_threat(params["retreat_bump"])
        return won or (self.hp > 0 and not (night and params["night_retreat_kills"]))


@dataclass
class Fight:
    game: Expedition
    rng: random.Random
    monster: Record
    hp: int
    monster_hp: int
    force: float = 1.0
    fired: str = ""  # this round
    lasting: str = ""  # in any round so far
    rally: int = 0
    weakness: int = 0
    exposure: int = 0

    def run(self) -> bool:
        """Whether the hero wins."""
        rng, monster = self.rng, self.monster
        for name, fewest, most, self.force, pace, hazard in PHASES:
            for _ in range(rng.randint(fewest, most) if most > fewest else most):
                self.fired = ""
                if monster["phase"] in ("any", name) and rng.random() < monster["chance"]:
                    self.use_ability()
                hero_first = 10 * rng.random() >= monster["speed"] * pace + 10 * rng.random()
                for heros_turn in (hero_first, not hero_first):
                    if self.hp > 0 and self.monster_hp > 0:
                        self.hero_attacks() if heros_turn else self.monster_attacks()
                if self.monster_hp <= 0:
                    return True
                if rng.random() < hazard:
                    self.hp -= rng.randint(2, 6)
                if self.hp <= 0:
                    return False
                if self.lasting == "regenerate":
                    self.heal(max(1, monster["hp"] // 12))
        return bool(self.hp * monster["hp"] >= self.monster_hp * self.game.max_hp)

    def hero_attacks(self) -> None:
        game, rng = self.game, self.rng
        if self.fired == "stun":
            return
        die = min(rng.randint(1, 20), rng.randint(1, 20)) if self.fired == "foresee" else rng.randint(1, 20)
        if die == 20 or (die > 1 and die + game.to_hit >= max(self.monster["armor"], game.tier["min_armor"])):
            damage = max(1, rng.randint(1, game.damage_die) + game.damage_bonus - self.weakness)
            if rng.random() < self.monster["block"] or (self.lasting == "parry" and rng.random() < 0.5):
                damage = max(1, damage // 2)
            damage *= 2 if die == 20 else 1
            self.monster_hp -= damage
            if self.lasting == "undying" and self.monster_hp <= 0:
                self.monster_hp, self.lasting = 1, ""
            if self.lasting == "thorns":
                self.hp -= max(1, damage // 2)

    def monster_attacks(self) -> None:
        game, rng = self.game, self.rng
        if self.fired == "leech":
            return
        die = max(rng.randint(1, 20), rng.randint(1, 20)) if self.lasting == "advantage" else rng.randint(1, 20)
        to_hit = max(self.monster["to_hit"], game.tier["min_to_hit"])
        if die == 20 or (die > 1 and die + to_hit >= game.armor - self.exposure):
            self.hp -= self.blow(self.monster["attack"] + self.rally) * (2 if die == 20 else 1)

    def blow(self, attack: int) -> int:
        return max(1, int(attack * self.force * (0.85 + 0.3 * self.rng.random())))

    def heal(self, amount: int) -> None:
        self.monster_hp = min(self.monster["hp"], self.monster_hp + amount)

    def use_ability(self) -> None:
        rng, monster, max_hp = self.rng, self.monster, self.game.max_hp
        self.fired = self.lasting = ability = monster["ability"]
        if ability in ("jab", "blast", "execute"):
            tenths = 6 if ability == "jab" else 7 if ability == "blast" else 13 if self.hp * 10 < max_hp * 3 else 5
            self.hp -= self.blow(max(1, monster["attack"] * tenths // 10))
        elif ability == "leech":
            damage = self.blow(monster["attack"])
            self.hp -= damage
            self.heal(damage // 2)
        elif ability == "drain":
            self.hp -= max_hp // 10 + rng.randrange(max(1, max_hp // 20))
        elif ability == "heal":
            self.heal(monster["hp"] // 5 + rng.randrange(max(1, monster["hp"] // 10)))
        elif ability == "rally":
            self.rally = min(15, self.rally + rng.randint(2, 4))
        elif ability == "weaken":
            self.weakness = min(12, self.weakness + rng.randint(2, 4))
        elif ability == "expose":
            self.exposure = min(6, self.exposure + rng.randint(1, 2))

//! A hero trades blows with one monster after another: the game that `benchmarks/bench_routes.py` times.

use fairweight::{Game, Lab, ParamError, Rng, Trace};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Combat {
    hp: i64,
    armor: i64,
    monsters: u32,
    monster_hp: i64,
    monster_armor: i64,
}

#[derive(Serialize)]
struct Outcome {
    won: bool,
    kills: u32,
    rolls: u32,
}

impl Game for Combat {
    type Params = Self;
    type Outcome = Outcome;

    fn new(params: Self) -> Result<Self, ParamError> {
        Ok(params)
    }

    fn play(&self, rng: &mut Rng, _: &mut Trace) -> Outcome {
        let (mut hp, mut kills, mut rolls) = (self.hp, 0, 0);
        let mut roll = |sides| {
            rolls += 1;
            rng.int(1, sides)
        };
        while hp > 0 && kills < self.monsters {
            let mut monster_hp = self.monster_hp;
            while monster_hp > 0 && hp > 0 {
                if roll(20) >= self.monster_armor {
                    monster_hp -= roll(8) + 2;
                }
                if monster_hp > 0 && roll(20) >= self.armor {
                    hp -= roll(6);
                }
            }
            kills += u32::from(hp > 0);
        }
        Outcome { won: hp > 0, kills, rolls }
    }
}

fn main() -> std::process::ExitCode {
    Lab::for_game::<Combat>().main()
}

//! A town holds its wall against waves of raiders. Put your own game in `Siege`.

use fairweight::{Game, Lab, ParamError, Rng, Trace, trace};
use serde::{Deserialize, Serialize};

/// The study's [params], with the [matrix] laid over them.
#[derive(Deserialize)]
struct Siege {
    waves: u32,
    raiders: u32,
    archers: u32,
    hit_chance: f64,
    wall: i64,
    repair: i64,
}

/// One trial's result. The study's measures read its fields by name.
#[derive(Serialize)]
struct Outcome {
    held: bool,
    waves_survived: u32,
}

impl Game for Siege {
    type Params = Self;
    type Outcome = Outcome;

    fn new(params: Self) -> Result<Self, ParamError> {
        if params.wall < 1 {
            return Err("`wall` must be at least 1".into());
        }
        Ok(params)
    }

    /// One trial. Draw every random number from `rng`.
    fn play(&self, rng: &mut Rng, trace: &mut Trace) -> Outcome {
        let mut wall = self.wall;
        for wave in 1..=self.waves {
            // One stream of random numbers for each part of the game: a change to the archers then
            // leaves the waves as they were, and `fairweight compare` sees small effects in few trials.
            let raiders = i64::from(self.raiders + wave) + rng.stream("waves").int(-2, 2);
            let shot = (0..self.archers).filter(|_| rng.stream("archers").chance(self.hit_chance)).count() as i64;
            let damage: i64 = (shot..raiders).map(|_| rng.stream("raiders").int(1, 6)).sum();
            wall -= damage;
            trace!(trace, "wave {wave}: {raiders} raiders, {shot} arrows hit, the wall is at {wall}");
            if wall <= 0 {
                return Outcome { held: false, waves_survived: wave - 1 };
            }
            wall = self.wall.min(wall + self.repair);
        }
        Outcome { held: true, waves_survived: self.waves }
    }
}

/// The whole command line, with this game inside: `cargo run --release -- check`.
fn main() -> std::process::ExitCode {
    Lab::for_game::<Siege>().main()
}

/// `cargo test` fails when a change to the game breaks a target.
#[test]
fn the_siege_is_fair() {
    Lab::for_game::<Siege>().assert_fair("balance.toml");
}

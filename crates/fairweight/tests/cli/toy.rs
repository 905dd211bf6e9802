//! A Rust game whose every figure is known in closed form, played in this process so that a
//! calibration test can afford hundreds of commands.

use fairweight::{Game, Lab, ParamError, Rng, Trace};
use serde::{Deserialize, Serialize};

use crate::support::{Answer, Folder};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Toy {
    /// The chance of `won`, plus `boost` where `lane` is 0.
    p: f64,
    boost: f64,
    /// An axis to make many cells with.
    lane: i64,
    /// `won` is never true while this is above 75: a cliff.
    burn: i64,
    /// Draws that are thrown away first. They change every result and no odds.
    reshuffle: u32,
    /// Read by nothing.
    #[allow(dead_code)]
    idle: f64,
    /// `prize` is `base`, plus `jackpot` once in 5,000 trials, plus up to `noise`.
    base: f64,
    jackpot: f64,
    noise: f64,
    seats: Vec<String>,
}

#[derive(Serialize)]
pub struct Outcome {
    won: bool,
    /// A d6.
    roll: i64,
    /// Exponential, with mean 1.
    wait: f64,
    prize: f64,
    /// The roll, or null after a loss.
    loot: Option<i64>,
    ending: &'static str,
    seats: Vec<Seat>,
}

/// The first seat wins when the game is `won`, and the second otherwise.
#[derive(Serialize)]
struct Seat {
    seat: usize,
    player: String,
    win: bool,
}

impl Game for Toy {
    type Params = Self;
    type Outcome = Outcome;

    fn new(params: Self) -> Result<Self, ParamError> {
        if params.p > 1.0 { Err("`p` is above 1".into()) } else { Ok(params) }
    }

    fn play(&self, rng: &mut Rng, _: &mut Trace) -> Outcome {
        (0..self.reshuffle).for_each(|_| _ = rng.bits());
        let won = rng.chance(self.p + if self.lane == 0 { self.boost } else { 0.0 }) && self.burn <= 75;
        let roll = rng.int(1, 6);
        let seat = |(at, player): (usize, &String)| Seat {
            seat: at + 1,
            player: player.clone(),
            win: at == usize::from(!won),
        };
        Outcome {
            won,
            roll,
            wait: -libm::log1p(-rng.float()),
            prize: self.base + self.noise * rng.float() + if rng.chance(1.0 / 5_000.0) { self.jackpot } else { 0.0 },
            loot: won.then_some(roll),
            ending: if won {
                "escaped"
            } else if roll == 1 {
                "starved"
            } else {
                "slain"
            },
            seats: self.seats.iter().enumerate().map(seat).collect(),
        }
    }
}

pub struct ToyStudy(pub Folder);

impl ToyStudy {
    pub fn new(study: &str) -> Self {
        Self(Folder::with(&[("balance.toml", study)]))
    }

    /// `line` leaves out the study.
    pub fn run(&self, line: &str) -> Answer {
        let mut words = shlex::split(line).unwrap();
        words.extend((words[0] == "compare").then(|| "--study".to_owned()));
        words.extend([self.0.path().display().to_string(), "--no-record".to_owned()]);
        Lab::for_game::<Toy>().run(words).into()
    }

    pub fn json(&self, line: &str) -> serde_json::Value {
        self.run(&format!("{line} --format json")).json()
    }

    /// In how many of `runs` study seeds the command's JSON passes `test`.
    pub fn count(&self, runs: u64, line: &str, test: impl Fn(&serde_json::Value) -> bool) -> usize {
        (1..=runs).filter(|seed| test(&self.json(&format!("{line} --seed {seed} --jobs 1")))).count()
    }
}

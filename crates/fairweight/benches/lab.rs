//! What the lab costs: the expedition through it beside a bare loop over the same game, and a game that does nothing.

use std::hint::black_box;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use fairweight::{Game, Lab, ParamError, Rng, Trace};
use fairweight_games::expedition::{self, Expedition};
use serde::{Deserialize, Serialize};

const TRIALS_A_ZONE: u64 = 40_000;
const IDLE_TRIALS: u64 = 20_000_000;
const ROUNDS: usize = 9;

/// Each zone's game, just as the lab makes it from the bundled study.
static ZONES: Mutex<Vec<Arc<Expedition>>> = Mutex::new(Vec::new());

struct Collector(Arc<Expedition>);

impl Game for Collector {
    type Params = <Expedition as Game>::Params;
    type Outcome = <Expedition as Game>::Outcome;

    fn new(params: Self::Params) -> Result<Self, ParamError> {
        let game = Arc::new(Expedition::new(params)?);
        ZONES.lock().unwrap().push(game.clone());
        Ok(Self(game))
    }

    fn play(&self, rng: &mut Rng, trace: &mut Trace) -> Self::Outcome {
        self.0.play(rng, trace)
    }
}

#[derive(Deserialize)]
struct Idle {}

#[derive(Serialize)]
struct Flip {
    won: bool,
}

impl Game for Idle {
    type Params = Self;
    type Outcome = Flip;

    fn new(params: Self) -> Result<Self, ParamError> {
        Ok(params)
    }

    fn play(&self, _: &mut Rng, _: &mut Trace) -> Flip {
        Flip { won: true }
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

fn run(lab: Lab, study: &str, trials: u64, jobs: u32) {
    let output = lab.run(["run", study, "--no-record", "--trials", &trials.to_string(), "--jobs", &jobs.to_string()]);
    assert_eq!(output.code, 0, "{}", output.stderr);
}

fn bare_loop(zones: &[Arc<Expedition>]) {
    for game in zones {
        for seed in 0..TRIALS_A_ZONE {
            black_box(game.play(&mut Rng::new(seed), &mut Trace::off()));
        }
    }
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    for (name, text) in expedition::STUDY {
        std::fs::write(path(name), text.replace("builtin = \"expedition\"", "")).unwrap();
    }
    std::fs::write(path("idle.toml"), "[measures]\nwon = 'rate(won)'").unwrap();
    run(Lab::for_game::<Collector>(), &path("balance.toml"), 1, 1);
    let zones = ZONES.lock().unwrap().clone();
    let trials = (zones.len() as u64 * TRIALS_A_ZONE) as f64;

    // The contenders take turns, and each keeps its best round: noise only ever adds time.
    let mut best = [f64::INFINITY; 5];
    for _ in 0..ROUNDS {
        let round = [
            seconds(|| bare_loop(&zones)),
            seconds(|| std::thread::scope(|scope| (0..2).for_each(|_| _ = scope.spawn(|| bare_loop(&zones))))) / 2.0,
            seconds(|| run(Lab::new(), "expedition", TRIALS_A_ZONE, 1)),
            seconds(|| run(Lab::new(), "expedition", TRIALS_A_ZONE, 2)),
            seconds(|| run(Lab::for_game::<Idle>(), &path("idle.toml"), IDLE_TRIALS, 1)),
        ];
        best.iter_mut().zip(round).for_each(|(best, time)| *best = best.min(time));
    }
    let [bare, bare_two, one, two] = [best[0], best[1], best[2], best[3]].map(|time| trials / time);
    let idle = best[4] * 1e9 / IDLE_TRIALS as f64;
    println!(
        "expedition, bare loop:        {bare:>9.0} trials a second ({:.2} times that on two threads)",
        bare_two / bare
    );
    println!("expedition, lab, one thread:  {one:>9.0} trials a second, {:.0}% of the bare loop", 100.0 * one / bare);
    println!("expedition, lab, two threads: {two:>9.0} trials a second, {:.2} times one thread", two / one);
    println!("a game that does nothing:     {idle:>9.1} ns a trial");
    if std::env::args().any(|argument| argument == "--json") {
        println!(
            "{}",
            serde_json::json!({"bare": bare, "bare_two": bare_two, "one": one, "two": two, "idle_ns": idle})
        );
    }
}

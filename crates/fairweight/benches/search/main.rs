//! How fast `mcts(1000)` searches noughts and crosses and connect four, in whole games against itself.
//!
//! `--match GAME GAMES` plays that many games in each seat against another program, on standard
//! input and output: see `benchmarks/bench_search.py`.

mod in_a_row;

use std::sync::atomic::Ordering;
use std::time::Instant;

use fairweight::Lab;
use in_a_row::{ConnectFour, NoughtsAndCrosses, TIMES_SCORED};
use serde_json::{Value, json};

const OURS: &str = "mcts(1000)";
const REPEATS: usize = 3;

/// Plays on one core, and returns how often we won, drew and lost.
fn play(lab: Lab, opponent: &str, seeds: u64) -> Value {
    let study = format!(
        "trials = {seeds}\n[seats]\nplayers = ['{OURS}', '{opponent}']\n[measures]\n\
         wins = \"shares(seats.win where seats.player == '{OURS}')\"\n"
    );
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::write(folder.path().join("balance.toml"), study).expect("a study file");
    let output = lab.run(["run", &folder.path().to_string_lossy(), "--jobs=1", "--format=json", "--no-record"]);
    assert_eq!(output.code, 0, "{}", output.stderr);
    serde_json::from_str(&output.stdout).expect("JSON")
}

/// The best of a few runs. A search that solves its position stops early, so simulations are counted.
fn simulations_a_second(lab: Lab, games: u64) -> f64 {
    let rate = |_| {
        TIMES_SCORED.store(0, Ordering::Relaxed);
        let start = Instant::now();
        play(lab, OURS, games);
        (TIMES_SCORED.load(Ordering::Relaxed) - games) as f64 / start.elapsed().as_secs_f64()
    };
    (0..REPEATS).map(rate).fold(0.0, f64::max)
}

fn main() {
    let games = [
        ("tic_tac_toe", Lab::for_turn_game::<NoughtsAndCrosses>(), 400),
        ("connect_four", Lab::for_turn_game::<ConnectFour>(), 40),
    ];
    let arguments: Vec<String> = std::env::args().collect();
    if let Some([_, wanted, seeds, ..]) = arguments.iter().position(|flag| flag == "--match").map(|at| &arguments[at..])
    {
        let (_, lab, _) = games.into_iter().find(|(name, ..)| name == wanted).expect("tic_tac_toe or connect_four");
        return println!("{}", play(lab, "outside", seeds.parse().expect("a number of games")));
    }
    let mut rates = json!({});
    for (name, lab, count) in games {
        let rate = simulations_a_second(lab, count);
        println!("{name}: {rate:.0} simulations a second");
        rates[name] = rate.into();
    }
    if arguments.iter().any(|flag| flag == "--json") {
        println!("{rates}");
    }
}

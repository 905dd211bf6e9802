//! The turn-based contract in Rust, and the built-in players.

#[path = "../../benches/search/in_a_row.rs"]
mod in_a_row;

use fairweight::{Lab, TurnGame};
use in_a_row::{ConnectFour, NoughtsAndCrosses};
use serde_json::{Value, json};

use crate::support::{Answer, Folder, assert_near, results, row};
use crate::turn_toys::{Bet, Nim};

const MEASURES: &str = "[measures]\nfirst = 'mean(seats.win where seats.seat == 1)'\ntie = 'rate(tie)'\n\
                        first_outright = 'rate(seats.win == 1 where seats.seat == 1)'\n\
                        second_outright = 'rate(seats.win == 1 where seats.seat == 2)'\n";

fn ask<G: TurnGame>(command: &str, study: &str) -> Answer {
    let folder = Folder::with(&[("balance.toml", study)]);
    let path = folder.path().to_str().unwrap();
    Lab::for_turn_game::<G>().run(command.split(' ').chain(["--no-record", path])).into()
}

/// `params` are lines of TOML, and the players sit in the order given.
fn play<G: TurnGame>(trials: u32, players: &[&str], params: &str) -> Answer {
    ask::<G>("run --format=json", &format!("trials = {trials}\n[params]\nseats = {players:?}\n{params}\n{MEASURES}"))
}

#[track_caller]
fn measured(answer: &Answer, measure: &str) -> Value {
    row(&answer.exits(0).json(), &json!({ "measure": measure })).clone()
}

#[track_caller]
fn estimate(answer: &Answer, measure: &str) -> f64 {
    measured(answer, measure)["estimate"].as_f64().unwrap()
}

#[test]
fn noughts_and_crosses_gives_the_known_odds_under_random_play() {
    let answer = play::<NoughtsAndCrosses>(30_000, &["random", "random"], "");
    for (measure, in_1260) in [("first_outright", 737.0), ("second_outright", 363.0), ("tie", 160.0), ("first", 817.0)]
    {
        assert_near(&measured(&answer, measure), in_1260 / 1260.0);
    }
}

#[test]
fn mcts_almost_never_loses_noughts_and_crosses_to_random() {
    let second = play::<NoughtsAndCrosses>(100, &["random", "mcts(1000)"], "");
    assert!(estimate(&second, "first_outright") <= 0.02 && estimate(&second, "second_outright") > 0.7);
    let first = play::<NoughtsAndCrosses>(50, &["mcts(1000)", "random"], "");
    assert!(estimate(&first, "second_outright") == 0.0 && estimate(&first, "first_outright") > 0.9);
}

#[test]
fn more_search_wins_connect_four_from_the_second_seat() {
    assert!(estimate(&play::<ConnectFour>(20, &["mcts(10)", "mcts(200)"], ""), "first") < 0.25);
}

#[test]
fn mcts_plays_nim_perfectly() {
    for stones in 1..=10 {
        let answer = play::<Nim>(4, &["mcts(2000)"; 2], &format!("stones = {stones}"));
        assert_eq!(estimate(&answer, "first"), f64::from(stones % 4 != 0), "{stones} stones");
    }
}

#[test]
fn with_three_seats_each_plays_for_itself() {
    // Whatever the first seat leaves of four stones, the second can take it all.
    for player in ["greedy", "mcts(50)"] {
        assert_eq!(estimate(&play::<Nim>(20, &[player; 3], "stones = 4"), "second_outright"), 1.0);
    }
}

#[test]
fn no_built_in_player_beats_chance_at_a_hidden_card_or_a_future_roll() {
    for luck in ["Hidden", "Rolled", "Streamed", "Forked"] {
        for player in ["random", "greedy", "mcts(12)"] {
            let answer = play::<Bet>(1000, &[player, "random"], &format!("luck = '{luck}'"));
            assert_near(&measured(&answer, "first"), 0.25);
            assert_eq!(answer.json()["warnings"], json!([]));
        }
    }
}

#[test]
fn without_redeal_players_that_look_ahead_see_the_card_and_the_output_says_so() {
    for player in ["greedy", "mcts(12)"] {
        let answer = play::<Bet>(100, &[player, "random"], "luck = 'Exposed'");
        assert_eq!(estimate(answer.says(&["no `redeal`", "see everything"]), "first"), 1.0);
    }
    assert_eq!(play::<Bet>(100, &["random"; 2], "luck = 'Exposed'").json()["warnings"], json!([]));
}

#[test]
fn mcts_takes_a_good_gamble_and_refuses_a_bad_one_however_the_luck_is_drawn() {
    for luck in ["Hidden", "Rolled", "Streamed", "Forked"] {
        let ties =
            |odds| estimate(&play::<Bet>(40, &["mcts(300)"; 2], &format!("luck = '{luck}'\nodds = {odds}")), "tie");
        assert!(ties(0.75) < 0.1 && ties(0.25) > 0.9, "{luck}");
    }
}

#[test]
fn a_planted_55_percent_first_seat_is_found_and_an_even_game_passes() {
    let check = |odds: f64| {
        let study = format!(
            "[params]\nluck = 'Rolled'\nodds = {odds}\n[seats]\nplayers = ['Bold', 'Rash']\n\
             [[target]]\nmeasure = 'mean(seats.win)'\nspread = ['seats.seat']\nmax = '6%'"
        );
        ask::<Bet>("check --format=json", &study)
    };
    assert_near(&results(&check(0.55).exits(1).json())[0], 0.1);
    check(0.5).exits(0);
}

#[test]
fn changing_a_player_changes_no_deal() {
    for luck in ["Hidden", "Rolled", "Streamed"] {
        let draws = ["random", "greedy", "mcts(20)", "Bold"].map(|player| {
            let study =
                format!("[params]\nluck = '{luck}'\nseats = ['{player}', 'random']\n[measures]\nd = 'mean(draw)'");
            measured(&ask::<Bet>("run --format=json --trials=50", &study), "d")
        });
        assert!(draws.iter().all(|draw| *draw == draws[0]), "{draws:?}");
    }
}

#[test]
fn a_game_that_never_ends_is_counted_apart_and_never_as_a_loss() {
    let study = format!(
        "trials = 600\n[params]\nseats = ['random', 'mcts(3)']\nstones = 9\nflaw = 'Endless'\nmax_turns = 4\n\
         {MEASURES}unfinished = 'rate(unfinished)'\nturns = 'mean(turns where unfinished)'"
    );
    let answer = ask::<Nim>("run --format=json", &study);
    assert_near(&measured(&answer, "unfinished"), 2.0 / 3.0);
    assert_eq!(["first", "tie", "turns"].map(|measure| estimate(&answer, measure)), [1.0, 0.0, 4.0]);
    answer.says(&["max_turns"]);
}

#[test]
fn a_game_that_ends_on_its_last_allowed_turn_is_finished() {
    assert_eq!(estimate(&play::<Nim>(5, &["greedy"; 2], "stones = 3\nmax_turns = 1"), "first"), 1.0);
}

#[test]
fn each_way_to_break_the_rules_is_a_game_fault_with_a_seed() {
    for (player, flaw, words) in [
        ("Grabber", "", "`Grabber` chose 4, which is an illegal action"),
        ("random", "flaw = 'NoAction'", "seat 1 is to move, but has no legal action"),
        ("random", "flaw = 'NoSuchSeat'", "seat 3, but the last seat is 2"),
        ("mcts(9)", "flaw = 'NoSuchSeat'", "while seat 1 was looking ahead"),
        ("random", "flaw = 'OneScore'", "a list of 1, but the number of seats is 2"),
        ("greedy", "flaw = 'NanScore'", "not a finite number"),
        ("greedy", "flaw = 'BadRedeal'", "`redeal` changed"),
        ("random", "flaw = 'Panic'", "the pile fell over"),
    ] {
        play::<Nim>(5, &[player; 2], &format!("stones = 20\n{flaw}")).exits(4).says(&[words, "--seed"]);
    }
}

#[test]
fn bad_seats_and_caps_are_refused_with_the_mend_or_the_limit() {
    for (players, cap, words) in [
        (&["gredy"][..], "", "did you mean `greedy`?"),
        (&["grabber"], "", "did you mean `Grabber`?"),
        (&["mcts"], "", "did you mean `mcts(1000)`?"),
        (&["mcts(0)"], "", "from 1 to the limit of 1000000"),
        (&["mcts(1000001)"], "", "limit of 1000000"),
        (&[], "", "[seats] players ="),
        (&["random"; 1001], "", "the limit is 1000"),
        (&["random"], "max_turns = 0", "limit of 100000000"),
        (&["random"], "max_turns = 100000001", "limit of 100000000"),
    ] {
        play::<Nim>(5, players, &format!("stones = 5\n{cap}")).exits(2).says(&[words]);
    }
    ask::<Nim>("run", "[params]\nstones = 5").exits(2).says(&["no seats are given"]);
}

#[test]
fn a_trace_shows_each_real_move_and_no_look_ahead() {
    let answer = ask::<Nim>("trace --seed=1 --seats=mcts(500),greedy", "[params]\nstones = 5");
    answer.exits(0).says(&["turn 1: seat 1, mcts(500), plays 1", "turn 2: seat 2, greedy", "turn 3: seat 1"]);
    assert!(!answer.stdout.contains("turn 4"));
}

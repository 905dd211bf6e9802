//! Turn-based games in Luau.

use serde_json::json;

use crate::support::{Folder, assert_near, results, row};

const NOUGHTS: &str = include_str!("games/noughts.luau");
const HIDDEN_CARD: &str = include_str!("games/hidden_card.luau");

fn seated(script: &str, players: &str, rest: &str) -> Folder {
    let study = format!("[game]\nscript = 'game.luau'\n[seats]\nplayers = [{players}]\n{rest}");
    Folder::with(&[("game.luau", script), ("balance.toml", &study)])
}

#[test]
fn the_starter_goes_from_init_to_a_verdict() {
    let folder = Folder::new();
    folder.run("init --from luau-turns").exits(0);
    folder.run("check").exits(0).says(&["going first", "skill matters"]);
    folder
        .run("trace --seed 7 --seats 'mcts(100),Thrifty'")
        .exits(0)
        .says(&["seat 2, Thrifty, plays", "takes a treasure"]);
}

#[test]
fn noughts_and_crosses_has_its_known_odds_under_random_play() {
    let measures = "order = 'fixed'\n[measures]\nx = 'rate(winner == 1)'\no = 'rate(winner == 2)'\ndraw = 'rate(tie)'";
    let data = seated(NOUGHTS, "'random', 'random'", measures).json("run --trials 8000");
    for (measure, games) in [("x", 737.0), ("o", 363.0), ("draw", 160.0)] {
        assert_near(row(&data, &json!({"measure": measure})), games / 1260.0);
    }
}

#[test]
fn search_almost_never_loses_to_random_play() {
    let measures = "order = 'all'\n[measures]\nlost = \"mean(seats.score where seats.player == 'random')\"";
    let data = seated(NOUGHTS, "'mcts(1000)', 'random'", measures).json("run --trials 15");
    assert!(results(&data)[0]["estimate"].as_f64().unwrap() < 0.04, "{data}");
}

#[test]
fn no_built_in_player_guesses_a_hidden_card_or_a_future_one() {
    let study = "[matrix]\ndealt = ['before', 'after']\n[measures]\nright = 'mean(seats.score)'";
    for player in ["'random'", "'greedy'", "'mcts(12)'"] {
        let data = seated(HIDDEN_CARD, player, study).json("run --trials 500");
        assert_eq!(results(&data).len(), 2);
        results(&data).iter().for_each(|row| assert_near(row, 0.25));
    }
}

#[test]
fn without_redeal_a_player_sees_the_card_and_the_output_says_so() {
    let study = "[params]\ndealt = 'before'\n[measures]\nright = 'mean(seats.score)'";
    let answer =
        seated(&HIDDEN_CARD.replace("redeal", "unused"), "'greedy'", study).run("run --trials 50 --format json");
    assert_eq!(results(&answer.says(&["no `redeal`"]).json())[0]["estimate"], 1.0);
}

#[test]
fn an_illegal_action_is_a_fault_and_an_unknown_player_is_bad_input() {
    let answer = seated(NOUGHTS, "'Centre', 'random'", "").run("run");
    answer.exits(4).says(&["`Centre` chose 5, which is an illegal action", "turn 1: seat 1, Centre, plays 5"]);
    seated(NOUGHTS, "'Center', 'random'", "").run("run").exits(2).says(&["did you mean `Centre`?"]);
}

#[test]
fn searching_players_give_the_same_bytes_at_any_number_of_jobs() {
    let folder = seated(NOUGHTS, "'mcts(10)', 'greedy'", "");
    let run = |jobs| folder.run(&format!("run --trials 40 --jobs {jobs} --format json")).exits(0).stdout.clone();
    let one = run(1);
    assert!(one == run(2) && one == run(16));
}

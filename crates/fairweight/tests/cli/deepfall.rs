//! The reconstruction of DEEPFALL, against figures from a separate implementation of its rules.

use serde_json::{Value, json};

use crate::support::{Folder, results, row};

const BOTS: [&str; 4] = ["WorthyEnd", "PressOn", "Balanced", "CashOut"];

fn sweep(flags: &str) -> Value {
    Folder::new().json(&format!("run deepfall --scenario strategy --trials 300 {flags}"))
}

/// Within about four sigma, and the reference's own rounding and error.
#[track_caller]
fn assert_agrees(data: &Value, pattern: &Value, reference: f64, slack: f64) {
    let row = row(data, pattern);
    let [estimate, low, high] = ["estimate", "low", "high"].map(|key| row[key].as_f64().unwrap());
    assert!((estimate - reference).abs() <= high - low + slack, "{reference} is far from {row}");
}

#[track_caller]
fn assert_wins(data: &Value, percents: &[f64]) {
    for (bot, percent) in BOTS.into_iter().zip(percents) {
        assert_agrees(data, &json!({"measure": "win", "group": {"seats.player": bot}}), percent / 100.0, 0.003);
    }
}

#[track_caller]
fn assert_measures(data: &Value, references: &[(&str, f64)]) {
    for (measure, reference) in references {
        assert_agrees(data, &json!({ "measure": measure }), *reference, 0.005);
    }
}

#[test]
fn the_strategy_sweep_agrees_with_the_reference_figures() {
    let data = sweep("");
    assert_eq!(data["trials"], 300 * 24);
    assert_wins(&data, &[48.0, 12.2, 33.0, 6.7]);
    assert_measures(
        &data,
        &[("rounds", 10.98), ("margin", 0.23), ("feel_bads", 0.0), ("deep_by_first_parties", 0.139)],
    );
    for (floor, claims) in (1..).zip([5.83, 7.62, 5.73, 6.07, 5.72, 2.59]) {
        assert_agrees(&data, &json!({"measure": "claims", "group": {"floors.floor": floor}}), claims, 0.02);
    }
}

#[test]
fn each_variant_agrees_with_its_reference_figures() {
    let initial = sweep("--variant initial");
    assert_wins(&initial, &[40.8, 9.6, 43.1, 6.5]);
    assert_measures(&initial, &[("rounds", 10.86), ("margin", 0.27), ("deep_by_first_parties", 0.116)]);
    assert_wins(&sweep("--variant no_plunder"), &[40.3]);
    assert_wins(&sweep("--variant denial"), &[57.3]);
    assert_wins(&sweep("--variant depth_pay"), &[58.5]);
    assert_measures(&sweep("--variant no_reentry"), &[("deep_by_first_parties", 0.908)]);
    assert_measures(&sweep("--variant many_collapses"), &[("feel_bads", 0.71)]);
}

#[test]
fn the_weakest_and_strongest_combos_agree_with_the_reference_figures() {
    let extremes = |variant: &str| {
        let data = Folder::new().json(&format!("run deepfall --scenario combo --trials 600 {variant}"));
        let combos = results(&data).iter().filter(|row| row["measure"] == "focal_win");
        let mut rates: Vec<f64> = combos.map(|row| row["estimate"].as_f64().unwrap()).collect();
        rates.sort_by(f64::total_cmp);
        assert_eq!(rates.len(), 36);
        (rates[0], rates[35])
    };
    // One combo's standard error is at most 2 points.
    let (weakest, strongest) = extremes("");
    assert!((weakest - 0.208).abs() < 0.06 && (strongest - 0.493).abs() < 0.06, "{weakest} to {strongest}");
    let (weakest, strongest) = extremes("--variant initial");
    assert!((strongest - weakest - 0.817).abs() < 0.06, "{weakest} to {strongest}");
}

#[test]
fn with_fix_c_off_check_fails_on_feel_bads_and_the_seed_shows_one() {
    let folder = Folder::new();
    let check = "check deepfall --scenario strategy --variant many_collapses --no-record";
    assert_eq!(row(&folder.json(check), &json!({"target": "no feel-bads"}))["verdict"], "fail");
    let replay = folder.run(check).exits(1).replay_command();
    folder.run(&replay).exits(0).says(&["collapses too", "is Taken with no Last Stand"]);
}

#[test]
fn a_seed_tells_the_same_story_in_every_release() {
    let data = Folder::new().json("trace deepfall --seed 1");
    let told: Vec<&str> = data["trace"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    let golden: Vec<&str> = include_str!("golden/deepfall.txt").lines().collect();
    for (number, (told, golden)) in (1..).zip(told.iter().zip(&golden)) {
        assert_eq!(told, golden, "line {number}");
    }
    assert_eq!(told.len(), golden.len());
}

#[test]
fn built_in_players_can_take_any_seat() {
    let study = "trials = 10\n[game]\nbuiltin = 'deepfall'\n[measures]\nwin = 'mean(seats.win)'\n\
                 [seats]\nplayers = ['mcts(30)', 'greedy', 'random', 'random']\norder = 'rotate'";
    let data = Folder::with(&[("balance.toml", study)]).json("run --each seats.player");
    assert!(row(&data, &json!({"group": {"seats.player": "mcts(30)"}}))["estimate"].as_f64().unwrap() > 0.5);
    assert_eq!(data["warnings"], json!([]));
}

#[test]
fn a_maw_that_never_moves_stops_at_the_turn_cap() {
    let still = "--set maw_base=0 --set maw_dread_push=0 --set press_dread_push=0";
    Folder::new().run(&format!("trace deepfall --seed 1 {still} --set max_turns=50")).exits(0).says(&["unfinished"]);
}

#[test]
fn bad_parameters_are_refused_by_name() {
    for (flags, words) in [
        ("--seats Balanced,PressOn", "takes 4 players"),
        ("--seats Balanced,PressOn,CashOut,WorthyEnds", "did you mean `WorthyEnd`?"),
        ("--set lineage=Wisp", "both `lineage` and `calling`"),
        ("--set lineage=Wisp --set calling=Warden --set focal_bot=Bard", "`focal_bot` is 'Bard'"),
        ("--set taken_loss=2", "`taken_loss` is 2"),
        ("--set callings.Warden.yield=1e9", "`callings.Warden.yield`"),
        ("--set rooms.Maze.glory=-1", "`rooms.Maze.glory`"),
    ] {
        Folder::new().run(&format!("trace deepfall --seed 1 {flags}")).exits(2).says(&[words]);
    }
}

#[test]
fn a_table_has_a_limit_of_rows() {
    let rooms =
        |count| (0..count).fold("name,stat,threat,glory\n".to_owned(), |text, at| text + &format!("r{at},Faith,5,5\n"));
    let study = "[game]\nbuiltin = 'deepfall'\n[tables.rooms]\nfile = 'rooms.csv'\nkey = 'name'\n\
                 [seats]\nplayers = ['Mixed', 'Mixed', 'Mixed', 'Mixed']";
    let run = |count| Folder::with(&[("balance.toml", study), ("rooms.csv", &rooms(count))]).run("run --trials 2");
    run(200).exits(0);
    run(201).exits(2).says(&["`rooms` has 201 rows", "the limit of 200"]);
}

//! The error rates that `check`, `compare` and `sweep` promise, measured over many study seeds.

use serde_json::{Value, json};

use crate::support::{results, row};
use crate::toy::ToyStudy;

fn any_row(key: &'static str, word: &'static str) -> impl Fn(&Value) -> bool {
    move |data| results(data).iter().any(|row| row[key] == word)
}

fn twenty_cells(p: f64) -> ToyStudy {
    ToyStudy::new(&format!(
        "max_trials = 300\n[params]\np = {p}\n[matrix]\nlane = {{ range = [1, 20] }}\n\
         [[target]]\nmeasure = 'rate(won)'\nmin = '50%'\nmax = '90%'"
    ))
}

#[test]
fn twenty_targets_a_hair_inside_their_bands_seldom_hold_any_fail() {
    assert!(twenty_cells(0.5001).count(60, "check", any_row("verdict", "fail")) <= 3);
}

#[test]
fn twenty_targets_a_hair_outside_their_bands_seldom_hold_any_pass() {
    assert!(twenty_cells(0.4999).count(60, "check", any_row("verdict", "pass")) <= 3);
}

#[test]
fn the_middle_of_a_twenty_point_band_passes_in_under_600_trials() {
    let study = ToyStudy::new("[params]\np = 0.8\n[[target]]\nmeasure = 'rate(won)'\nmin = '70%'\nmax = '90%'");
    let quick = study.count(50, "check", |data| data["verdict"] == "pass" && data["trials"].as_u64() < Some(600));
    assert!(quick >= 45, "{quick} of 50");
}

#[test]
fn the_intervals_of_every_kind_of_measure_cover_known_truths() {
    let truths = [
        ("rate(won)", 0.3),
        ("mean(wait)", 1.0),
        ("mean(loot)", 3.5),
        ("ratio(roll, wait + 1)", 1.75),
        ("median(wait)", std::f64::consts::LN_2),
        ("quantile(wait, 90%)", std::f64::consts::LN_10),
    ];
    let measures: String = truths.iter().map(|(measure, _)| format!("'{measure}' = '{measure}'\n")).collect();
    let study = ToyStudy::new(&format!(
        "trials = 300\n[params]\np = 0.3\n[matrix]\nlane = {{ range = [1, 200] }}\n[measures]\n{measures}"
    ));
    let data = study.json("run");
    for (measure, truth) in truths {
        let rows = results(&data).iter().filter(|row| row["measure"] == measure);
        let covered =
            rows.filter(|row| row["low"].as_f64() <= Some(truth) && row["high"].as_f64() >= Some(truth)).count();
        // 95% of 200 is 190, give or take 3.
        assert!((181..200).contains(&covered), "{measure} covers {covered} of 200");
    }
}

#[test]
fn a_rare_jackpot_does_not_let_a_mean_pass_a_max_that_it_breaks() {
    // Both means are truly 2 above what the common trials show.
    for (params, limit) in [("", "max = 1"), ("base = 5\nnoise = 2", "max = 7\nrange = [0, 10007]")] {
        let study = ToyStudy::new(&format!(
            "max_trials = 40000\n[params]\njackpot = 10000\n{params}\n[[target]]\nmeasure = 'mean(prize)'\n{limit}"
        ));
        assert_eq!(study.count(4, "check", |data| data["verdict"] == "pass"), 0);
    }
}

fn thirty_six_combos(boost: f64, max: &str) -> ToyStudy {
    ToyStudy::new(&format!(
        "[params]\np = 0.25\nboost = {boost}\n[matrix]\nlane = {{ range = [0, 5] }}\nidle = {{ range = [1, 6] }}\n\
         [[target]]\nmeasure = 'rate(won)'\nspread = ['lane', 'idle']\nmax = '{max}'"
    ))
}

#[test]
fn thirty_six_equal_combos_do_not_fail_by_luck_and_pass_given_enough_trials() {
    assert!(thirty_six_combos(0.0, "0.1%").count(30, "check --max-trials 200", |data| data["verdict"] == "fail") <= 1);
    assert_eq!(thirty_six_combos(0.0, "20%").json("check")["verdict"], "pass");
}

#[test]
fn a_spread_covers_its_truth_although_best_and_worst_are_picked() {
    let covers =
        |data: &Value| results(data)[0]["low"].as_f64() <= Some(0.1) && results(data)[0]["high"].as_f64() >= Some(0.1);
    assert!(thirty_six_combos(0.1, "10%").count(20, "check --max-trials 200", covers) >= 19);
}

#[test]
fn a_spread_spends_its_trials_on_the_groups_that_could_be_best_or_worst() {
    let study =
        ToyStudy::new("[matrix]\np = [0.1, 0.5, 0.9]\n[[target]]\nmeasure = 'rate(won)'\nspread = ['p']\nmax = '84%'");
    let data = study.json("check");
    let trials: Vec<u64> =
        results(&data)[0]["groups"].as_array().unwrap().iter().map(|group| group["trials"].as_u64().unwrap()).collect();
    assert_eq!(data["verdict"], "pass");
    assert!(trials[1] * 4 < trials[0].min(trials[2]), "{trials:?}");
}

const PAIRED: &str = "[params]\np = 0.5\nreshuffle = 0\nidle = 0\n[measures]\nwon = 'rate(won)'\nwait = 'mean(wait)'\nloot = 'mean(loot)'\n\
    ending = 'shares(ending)'\nroll = 'median(roll)'\n[variants.reshuffled]\nreshuffle = 1\n[variants.one_point]\np = 0.51";

#[test]
fn a_mere_reshuffle_seldom_shows_as_a_change() {
    let changed = |data: &Value| results(data).iter().any(|row| row["change"] != "none");
    // 5% of 100, and two sigma.
    assert!(ToyStudy::new(PAIRED).count(100, "compare base reshuffled --trials 300", changed) <= 9);
}

#[test]
fn one_point_that_shares_its_randomness_shows_in_2000_trials() {
    let is_up = |data: &Value| row(data, &json!({"measure": "won"}))["change"] == "up";
    assert!(ToyStudy::new(PAIRED).count(20, "compare base one_point", is_up) >= 18);
}

#[test]
fn a_lever_that_only_reshuffles_seldom_moves_and_a_real_one_does() {
    let study = ToyStudy::new(PAIRED);
    let moves = |data: &Value| data["levers"].as_array().unwrap().iter().any(|lever| lever["effect"] == "moves");
    assert!(study.count(60, "sweep --lever reshuffle=0,1,2 --trials 200", moves) <= 6);
    assert_eq!(study.count(10, "sweep --lever p=0.5,0.55,0.6 --trials 500", moves), 10);
}

//! The bundled healing economy, against exact arithmetic and an independent model's figures.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near, results, row};

/// From 4,000 runs of an independent model of the same rules, each with half of its 95% interval:
/// wins, deaths by combat, starvation and darkness in percent, then potions and rests per 5 levels.
const REFERENCE: [(&str, [(f64, f64); 6]); 5] = [
    ("before", [(0.2, 0.2), (74.3, 1.35), (11.8, 1.0), (13.6, 1.05), (1.06, 0.02), (2.93, 0.055)]),
    ("only_potions", [(19.0, 1.25), (57.2, 1.55), (11.5, 1.0), (12.3, 1.05), (2.63, 0.03), (1.62, 0.045)]),
    ("only_regen", [(0.7, 0.25), (75.1, 1.3), (11.1, 0.95), (13.1, 1.05), (1.05, 0.02), (2.70, 0.05)]),
    ("only_supplies", [(0.6, 0.2), (77.8, 1.3), (9.1, 0.9), (12.5, 1.05), (1.07, 0.02), (2.95, 0.055)]),
    ("redesign", [(22.8, 1.3), (57.2, 1.5), (9.5, 0.95), (10.5, 0.95), (2.66, 0.025), (1.41, 0.04)]),
];

fn number(row: &Value, key: &str) -> f64 {
    row[key].as_f64().unwrap_or_else(|| panic!("no {key} in {row}"))
}

/// The two estimates are within about 3.5 sigma of each other.
#[track_caller]
fn assert_agrees(row: &Value, (reference, margin): (f64, f64)) {
    let our_margin = (number(row, "high") - number(row, "low")) / 2.0;
    assert!((number(row, "estimate") - reference).abs() <= 1.8 * margin.hypot(our_margin), "{reference} against {row}");
}

#[test]
fn runs_agree_with_the_reference_figures() {
    for (variant, [win, combat, starvation, darkness, potions, rests]) in REFERENCE {
        let folder = Folder::new();
        folder.run("init . --from healing").exits(0);
        // The curves and the other scenarios would only slow the test.
        let study = folder.read("balance.toml");
        let between = |from: &str, to: &str| &study[study.find(from).unwrap()..study.find(to).unwrap()];
        let parts =
            [between("[game]", "[params]"), between("[measures]", "deaths_by"), between("[variants]", "[levers]")];
        folder.write("balance.toml", parts.concat());

        let data = folder.json(&format!("run --variant {variant} --trials 3000"));
        for (cause, (percent, margin)) in
            [("none", win), ("combat", combat), ("starvation", starvation), ("darkness", darkness)]
        {
            assert_agrees(row(&data, &json!({"measure": "deaths", "value": cause})), (percent / 100.0, margin / 100.0));
        }
        assert_agrees(row(&data, &json!({"measure": "potions_per_5_levels"})), potions);
        assert_agrees(row(&data, &json!({"measure": "rests_per_5_levels"})), rests);
    }
}

#[test]
fn single_fights_agree_with_the_reference_figures() {
    let data = Folder::new().json("run healing --scenario combat");
    for (depth, damage, typical) in [(1, (1.35, 0.035), 5.9), (13, (2.30, 0.065), 10.9), (26, (67.8, 0.95), 30.5)] {
        let at = |measure: &str| row(&data, &json!({"measure": measure, "group": {"at_depth": depth}}));
        assert_agrees(at("fight_damage"), damage);
        assert_agrees(at("typical_damage"), (typical, 0.05));
    }
}

/// The group and the value of each row that fails a target.
fn failures(data: &Value, target: &str) -> Value {
    let failing = results(data).iter().filter(|row| row["target"] == target && row["verdict"] == "fail");
    failing.map(|row| json!([row["group"].as_object().unwrap().values().next(), row["estimate"]])).collect()
}

#[test]
fn check_finds_the_trough_and_the_wrong_sums() {
    let data = Folder::new().run("check healing --format json").exits(1).json();
    for (target, expected) in [
        ("no trough in healing", json!([[6, 0.048], [7, 0.036]])),
        ("no sudden gap in healing", json!([[19, 0.05]])),
        ("stated healing rates", json!([[20, 0.065]])),
        ("stated food rates", json!([[26, 0.109]])),
        ("stated oil rates", json!([[26, 0.089]])),
        ("stated turns of a rest", json!([[5, 360]])),
        ("stated hunger of a rest", json!([[1, 400], [5, 360], [10, 320], [15, 280], [20, 240], [26, 200]])),
        ("stated HP by level", json!([[10, 52.5], [15, 75], [20, 97.5], [26, 124.5]])),
        ("regeneration is 50% faster at depth 26", json!([[26, 1]])),
        ("the hardest hitters spawn from depth 1", json!([["medusa", 18], ["ur_vile", 20], ["dragon", 21]])),
        ("each potion covers 50-100% of its typical combat", json!([["major", 1.32], ["superior", 97.5 / 55.0]])),
    ] {
        assert_eq!(failures(&data, target).to_string().replace(".0]", "]"), expected.to_string(), "{target}");
    }
}

#[test]
fn check_passes_the_promises_that_are_kept_and_fails_the_rest() {
    let data = Folder::new().json("check healing");
    let assert_all = |verdict: &str, target: &str| {
        let rows: Vec<_> =
            results(&data).iter().filter(|row| row["target"].as_str().unwrap().contains(target)).collect();
        assert!(!rows.is_empty() && rows.iter().all(|row| row["verdict"] == verdict), "{target}: {rows:?}");
    };
    for kept in ["at the formula's rate", "from 10 turns to 5", "never slows", "costs half as much"] {
        assert_all("pass", kept);
    }
    for unmet in ["5-6 potions", "3-5 rests", "a potion covers", "deal 34-63", "unit tests", "no starvation"] {
        assert_all("fail", unmet);
    }
}

#[test]
fn the_game_and_its_tables_move_together() {
    let changes =
        "--set potions.minor.slope_pct=0.6 --set potions.major.peak_pct=20 --set food_pct=15 --set oil_slope=0";
    for variant in ["before", "redesign"] {
        let data = Folder::new().json(&format!("check healing --scenario spawn --variant {variant} {changes}"));
        assert_eq!(results(&data).len(), 12);
        for row in results(&data) {
            assert_near(row, (number(row, "min") + number(row, "max")) / 2.0);
        }
    }
}

#[test]
fn the_levers_can_close_the_trough_and_cut_starvation() {
    let setting =
        "--set potions.medium.min_depth=6 --set potions.medium.max_depth=22 --set start_rations=10 --set food_pct=12";
    let data = Folder::new().json(&format!("check healing {setting} --max-trials 1000"));
    for target in ["no trough in healing", "no sudden gap in healing", "no starvation"] {
        assert_eq!(failures(&data, target), json!([]), "{target}");
    }
}

#[test]
fn every_lever_at_its_most_generous_is_still_a_valid_game() {
    let potions =
        "--set potions.minor.slope_pct=0.6 --set potions.medium.min_depth=5 --set potions.medium.max_depth=26";
    Folder::new()
        .run(&format!("run healing --trials 1 {potions} --set heal_rate_scale=2 --set food_pct=18 --set torch_pct=11"))
        .exits(0);
}

#[test]
fn correct_code_passes_the_unit_tests_57_and_39_percent_of_the_time() {
    let data = Folder::new().json("run healing --scenario unit_tests --trials 30000");
    for (depth, exact) in [(1, 0.5757), (26, 0.3905)] {
        assert_near(row(&data, &json!({"group": {"at_depth": depth}})), exact);
    }
}

#[test]
fn a_computed_table_gives_the_chance_of_passing_at_depth_1_exactly() {
    let study = r#"
        [tables.binomial]
        range = { k = [0, 13] }
        [tables.binomial.columns]
        exactly = "if(k == 0, 0.892 ^ 100, binomial[k - 1].exactly * (101 - k) / k * 0.108 / 0.892)"
        passes = "if(k <= 8, 0, binomial[k - 1].passes + exactly)"
        [[target]]
        table = "binomial"
        where = "k == 13"
        holds = "round(passes * 10000) == 5757"
    "#;
    Folder::with(&[("balance.toml", study)]).run("check").exits(0);
}

#[test]
fn ten_thousand_spawns_come_within_a_fiftieth_of_their_rate_about_half_the_time() {
    let study = r#"
        params = { mode = "spawn", spawns = 10000 }
        game = { builtin = "healing" }
        matrix = { at_depth = [1, 13, 26] }
        [measures]
        near = "rate(abs(healing / if(at_depth == 1, 1080, if(at_depth == 13, 1000, 1550)) - 1) < 2.01%)"
    "#;
    let data = Folder::with(&[("balance.toml", study)]).json("run --trials 1000");
    for (depth, exact) in [(1, 0.51), (13, 0.51), (26, 0.62)] {
        assert_near(row(&data, &json!({"group": {"at_depth": depth}})), exact);
    }
}

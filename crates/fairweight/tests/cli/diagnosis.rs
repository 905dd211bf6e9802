//! `sweep`, `compare` and `explain`, on a toy with known levers and on the bundled games.

use serde_json::{Value, json};

use crate::support::{Folder, assert_near, results, row};
use crate::toy::ToyStudy;

#[track_caller]
fn effect<'a>(data: &'a Value, lever: &str, measure: &str) -> &'a str {
    let effects = data["levers"].as_array().unwrap().iter();
    effects.into_iter().find(|each| each["lever"] == lever && each["measure"] == measure).unwrap()["effect"]
        .as_str()
        .unwrap()
}

const TOY: &str = "[params]\np = 0.3\nidle = 0\nreshuffle = 0\nburn = 50\n[measures]\nwon = 'rate(won)'\n\
    [levers]\np = { min = 0.1, max = 0.9, step = 0.2 }\nidle = { min = 0, max = 2 }\nreshuffle = { choices = [0, 1] }\n\
    burn = { min = 40, max = 100, step = 10 }\n[[target]]\nmeasure = 'won'\nmin = '60%'\nmax = '80%'\n";

#[test]
fn each_declared_lever_gets_its_label_and_a_cliff_is_located() {
    let data = ToyStudy::new(TOY).json("sweep");
    assert_eq!(
        ["p", "idle", "reshuffle", "burn"].map(|lever| effect(&data, lever, "won")),
        ["moves", "inert", "undecided", "moves"]
    );
    assert_near(row(&data, &json!({"setting": {"p": 0.7}, "best": true, "min": 0.6})), 0.7);
    let [cliff] = &data["cliffs"].as_array().unwrap()[..] else { panic!("{}", data["cliffs"]) };
    assert_eq!((&cliff["from"], &cliff["to"]), (&json!({"burn": 70}), &json!({"burn": 80})));
}

#[test]
fn a_floor_masks_a_lever_that_is_not_inert() {
    assert_eq!(effect(&ToyStudy::new(TOY).json("sweep --lever p --set burn=100"), "p", "won"), "masked");
}

#[test]
fn a_setting_that_the_game_refuses_is_reported_and_the_rest_are_played() {
    let data = ToyStudy::new(TOY).json("sweep --lever p=0.2,0.8,2");
    assert_eq!(results(&data).len(), 2);
    assert!(data["warnings"][0].as_str().unwrap().contains("`p` is above 1"));
}

#[test]
fn a_grid_too_large_says_what_it_would_cost_and_does_not_start() {
    let line = "sweep expedition --trials 1000000 --lever drift --lever elite_threshold";
    Folder::new().run(line).exits(2).says(&["350,000,000 trials", "35 settings", "--force"]);
}

#[test]
fn the_first_expedition_sweep_is_masked_on_completion() {
    let line = "sweep expedition --set roster_gate=false --lever retreat_bump=2,5,10 --lever nick_divisor=3,5,8,12 --trials 200";
    let data = Folder::new().json(line);
    assert_eq!(["retreat_bump", "nick_divisor"].map(|lever| effect(&data, lever, "completion")), ["masked"; 2]);
}

#[test]
fn the_elite_threshold_is_the_strong_lever() {
    let line = "sweep expedition --lever elite_threshold=17,19,23 --lever drift=1,3,5 --each tier --trials 200";
    Folder::new().run(line).exits(0).says(&["elite_threshold is the strongest lever on completion"]);
}

#[test]
fn burn_75_is_no_better_than_burn_50() {
    let line = "sweep expedition --variant phase_3a --lever nick_floor=0,1,-1 --lever burn_pct=50,75,100 --each tier --cell tier=4 --trials 500";
    let data = Folder::new().json(line);
    let is_at_the_top = |burn: i64| {
        let row = row(&data, &json!({"measure": "completion", "setting": {"nick_floor": -1, "burn_pct": burn}}));
        row["best"] == true || row["tied_with_best"] == true
    };
    assert_eq!([50, 75, 100].map(is_at_the_top), [true, true, false]);
}

#[test]
fn a_star_moves_every_row_together() {
    let folder = Folder::new();
    let swept = folder.json("sweep expedition --lever zones.*.day_mod=-3,0 --trials 50");
    let set = folder.json("run expedition --set zones.*.day_mod=-3 --trials 50");
    let pattern = json!({"measure": "xp", "group": {"zone": "underforge"}});
    let low = results(&swept).iter().find(|row| {
        row["setting"]["zones.*.day_mod"] == -3 && row["measure"] == "xp" && row["group"] == pattern["group"]
    });
    assert_eq!(low.unwrap()["estimate"], row(&set, &pattern)["estimate"]);
}

#[test]
fn compare_is_after_minus_before_for_variants_and_for_studies() {
    let study = |seed, p| {
        format!(
            "seed = {seed}\n[game]\nscript = '../game.luau'\n[params]\np = {p}\n[variants.easy]\np = 0.6\n[measures]\nwon = 'rate(won)'"
        )
    };
    let script = "return { play = function(params, rng) return { won = rng:chance(params.p) } end }";
    let local = |text: String| text.replace("../game", "game");
    let folder = Folder::with(&[
        ("a/game.luau", script),
        ("b/game.luau", script),
        ("a/balance.toml", &local(study(1, 0.5))),
        ("b/balance.toml", &local(study(9, 0.6))),
    ]);
    let by_variant = folder.json("compare base easy --study a");
    let won = row(&by_variant, &json!({"change": "up"}));
    assert_near(won, 0.1);
    assert!(
        (won["after"].as_f64().unwrap() - won["before"].as_f64().unwrap() - won["estimate"].as_f64().unwrap()).abs()
            < 1e-12
    );
    assert_eq!(folder.json("compare a b"), by_variant, "both sides play the first one's seeds");
    row(&folder.json("compare easy base --study a"), &json!({"change": "down"}));
}

#[test]
fn a_value_that_only_one_side_gives_has_a_share_of_zero_on_the_other() {
    let study = ToyStudy::new("[params]\np = 0.0\n[variants.easy]\np = 0.5\n[measures]\nending = 'shares(ending)'");
    assert_near(
        row(&study.json("compare base easy"), &json!({"value": "escaped", "before": 0.0, "change": "up"})),
        0.5,
    );
}

#[test]
fn compare_shows_a_spread_narrowing() {
    let study = ToyStudy::new(
        "[params]\np = 0.3\nboost = 0.3\n[matrix]\nlane = [0, 1, 2]\n[variants.fairer]\nboost = 0.1\n\
         [[target]]\nname = 'gap'\nmeasure = 'rate(won)'\nspread = ['lane']\nmax = '5%'",
    );
    assert_near(row(&study.json("compare base fairer"), &json!({"measure": "gap", "change": "down"})), -0.2);
}

#[test]
fn explain_finds_the_outlier_its_endings_the_lever_and_the_cost() {
    let study = ToyStudy::new(
        "[params]\np = 0.7\nboost = -0.4\nidle = 0\n[matrix]\nlane = [0, 1, 2]\n\
         [levers]\np = { min = 0.5, max = 1.0 }\nboost = { min = -0.5, max = 0.0 }\nidle = { min = 0, max = 1 }\n\
         [[target]]\nmeasure = 'rate(won)'\nmin = '60%'\nmax = '80%'",
    );
    let case = &study.json("explain")["explanations"][0];
    let levers: Vec<_> = case["levers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|lever| (lever["lever"].as_str().unwrap(), lever["breaks"].as_array().unwrap().len()))
        .collect();
    assert_eq!(levers, [("boost", 0), ("p", 2)]);
    assert_eq!(case["outliers"], json!([{"lane": 0}]));
    let endings = &case["misses"][0]["endings"];
    assert_eq!(
        (&endings["fields"][0]["field"], &endings["fields"][0]["shares"][0][0]),
        (&json!("ending"), &json!("slain"))
    );
    assert_eq!(study.json(&format!("trace --seed {} --cell lane=0", endings["seed"]))["result"]["ending"], "slain");
    study.run("explain").exits(0).says(&["too low", "not what causes it"]);
    study.run("explain --set boost=0").exits(0).says(&["nothing to explain"]);
}

#[test]
fn explain_expedition_leads_to_elites_then_supplies_and_names_outliers() {
    let folder = Folder::new();
    let share = |case: &Value, zone: &str, field: &str, value: Value| {
        let find = |list: &Value, test: &dyn Fn(&Value) -> bool| {
            list.as_array().unwrap().iter().find(|each| test(each)).unwrap().clone()
        };
        let miss = find(&case["misses"], &|miss| miss["group"]["zone"] == zone);
        find(&find(&miss["endings"]["fields"], &|each| each["field"] == field)["shares"], &|pair| pair[0] == value)[1]
            .as_f64()
            .unwrap()
    };
    let untuned = &folder.json("explain expedition --trials 300 --cell tier=1")["explanations"][0];
    assert!(share(untuned, "crypt_valdris", "killer_elite", true.into()) > 0.5);
    assert!(
        untuned["levers"]
            .as_array()
            .unwrap()
            .iter()
            .any(|lever| lever["lever"] == "elite_threshold" && lever["to"] == 23)
    );
    let rare_elites = &folder.json("explain expedition --variant phase_3a --trials 300 --cell tier=1 --cell tier=5")["explanations"]
        [0];
    assert!(share(rare_elites, "dragons_lair", "outcome", "starved".into()) > 0.5);
    assert_eq!(rare_elites["outliers"], json!([{"zone": "crypt_valdris"}]));
}

#[test]
fn compare_shows_what_each_change_of_the_healing_redesign_gives() {
    let folder = Folder::new();
    let gain = |variant: &str| {
        let data = folder.json(&format!("compare before {variant} --study healing --scenario base --trials 600"));
        row(&data, &json!({"measure": "win"})).clone()
    };
    // The rule sheet's wins: 0.2% before, and 19.0%, 0.7% and 0.6% with each change alone.
    assert_near(&gain("only_potions"), 0.188);
    assert_near(&gain("only_regen"), 0.005);
}

#[test]
fn compare_sees_a_spread_open_from_groups_that_were_tied() {
    let study = ToyStudy::new(
        "[params]\np = 0.5\nboost = 0\n[matrix]\nlane = [0, 1]\n[variants.unfair]\nboost = -0.4\n\
         [[target]]\nname = 'gap'\nmeasure = 'rate(won)'\nspread = ['lane']\nmax = '5%'",
    );
    assert_near(row(&study.json("compare base unfair"), &json!({"measure": "gap", "change": "up"})), 0.4);
}

#[test]
fn explain_goes_less_far_where_a_levers_end_is_refused_or_overshoots() {
    let study = ToyStudy::new(
        "[params]\np = 0.4\n[levers]\np = { min = 0.4, max = 1.2 }\n[[target]]\nmeasure = 'rate(won)'\nmin = '55%'\nmax = '65%'",
    );
    assert_eq!(study.json("explain")["explanations"][0]["levers"][0]["to"], 0.6);
}

#[test]
fn a_setting_at_which_a_formula_has_no_value_is_left_out_of_a_sweep() {
    let study = ToyStudy::new(
        "[params]\np = 0.4\n[tables.odds]\nrange = { n = [1, 1] }\ncolumns = { against = '1 / p' }\n[measures]\nwon = 'rate(won)'",
    );
    study.run("sweep --lever p=0,0.2,0.8").exits(0).says(&["p = 0 is left out", "divides by zero", "p moves won"]);
}

use serde_json::json;

use super::*;
use crate::testing::{Bench, play};

const NO_FIGHTS: &str = "fight_threshold = 999, night_fight_threshold = 999, night_elite_threshold = 999";
const GENTLE: &str = "hp_scale = 2, gear_bonus = 3, drift = 1, burn_pct = 50";

fn bench() -> Bench<Expedition> {
    Bench::new(STUDY)
}

#[test]
fn each_tier_has_the_hero_that_the_rules_list() {
    let zones = ["goblin_warrens", "forest_shadows", "underforge", "deep_caverns", "abyss_portal"];
    let heroes = zones.map(|zone| bench().game(&format!("zone = {zone}")).hero);
    let stats = heroes.map(|hero| (hero.max_hp, hero.armor, hero.to_hit));
    assert_eq!(stats, [(28, 18, 7), (44, 19, 9), (76, 20, 11), (108, 21, 13), (140, 21, 14)]);
}

#[test]
fn a_full_trip_eats_thirteen_times() {
    let quiet = format!("{NO_FIGHTS}, drift = 0, noise_bump = 0");
    let end = |changes: &str| {
        let result = &bench().results(&format!("{quiet}, {changes}"), 1)[0];
        json!([result["outcome"], result["days"], result["worst_supply"]])
    };
    // 13 meals of 3 fit in 30 below 76.92%, and 13 of 4 below 57.69%.
    assert_eq!(end("zone = deep_caverns, burn_pct = 76.9"), json!(["complete", 14, "severe"]));
    assert_eq!(end("zone = deep_caverns, burn_pct = 77"), json!(["starved", 14, "starving"]));
    assert_eq!(end("zone = dragons_lair, burn_pct = 57.6"), json!(["complete", 14, "severe"]));
    assert_eq!(end("zone = dragons_lair, burn_pct = 57.7"), json!(["starved", 14, "starving"]));
    assert_eq!(end("supplies = 1, burn_pct = 10"), json!(["starved", 11, "starving"]));
    assert_eq!(end("supplies = 1, burn_pct = 10, last_day = 10"), json!(["complete", 10, "rationing"]));
}

#[test]
fn a_siege_doubles_the_burn_from_the_next_day() {
    // One meal of 1 on day 2, and then meals of 2.
    let result = &bench().results(&format!("{NO_FIGHTS}, drift = 100, supplies = 7"), 1)[0];
    assert_eq!(json!([result["days"], result["band"]]), json!([5, "siege"]));
}

#[test]
fn only_a_death_has_a_killer_and_only_a_completion_has_coin() {
    for result in bench().results("elite_threshold = 23, drift = 1", 300) {
        for field in ["killer", "killer_elite", "night_retreat"] {
            assert_eq!(result[field].is_null(), result["outcome"] != "death", "{result}");
        }
        assert_eq!(result["coin"] != 0.0, result["outcome"] == "complete", "{result}");
    }
}

#[test]
fn easier_fights_leave_the_days_and_the_purse_as_they_were() {
    let (weak, strong) =
        (bench().game("hp_scale = 50, gear_bonus = 30"), bench().game("hp_scale = 50, gear_bonus = 90"));
    for seed in 0..200 {
        let (weak, strong) = (play(&weak, seed), play(&strong, seed));
        assert_eq!(weak, strong, "seed {seed}");
        assert!(weak.xp > 0 && weak.coin > 0.0);
    }
}

#[test]
fn tracing_changes_no_result() {
    bench().assert_tracing_changes_nothing(&format!("zone = underforge, {GENTLE}"));
}

#[test]
fn bad_parameters_are_refused_by_name() {
    let bench = bench();
    bench.assert_refuses("zone = atlantis", "`zone` is 'atlantis', but the table `zones` has no such row");
    bench.assert_refuses("class = bard", "choose from: fighter");
    bench.assert_refuses("zones.goblin_warrens.tier = 9", "`zones.goblin_warrens.tier` is '9'");
    bench.assert_refuses("rosters.fey_night_hag.monster = hag", "`rosters.fey_night_hag.monster` is 'hag'");
    bench.assert_refuses("rosters.fey_night_hag.zone = fey", "`rosters.fey_night_hag.zone` is 'fey'");
    bench.assert_refuses("rosters.goblin_worg.weight = -1", "`rosters.goblin_worg.weight` is -1");
    bench.assert_refuses("nick_divisor = 0", "`nick_divisor` is 0, but it must be from 1 to");
    bench.assert_refuses("last_day = 1001", "from 2 to 1000");
    bench.assert_refuses("rolls_per_day = 101", "from 0 to 100");
    bench.assert_refuses(
        "zone = abyss_portal, rosters.abyss_quasit.weight = 0, rosters.abyss_vrock.weight = 0, \
         rosters.abyss_nalfeshnee.weight = 0",
        "has no standard monster",
    );
}

#[test]
fn no_value_of_any_parameter_panics_or_hangs() {
    bench().assert_survives_wild_values(GENTLE);
}

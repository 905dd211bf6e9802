use serde_json::{Value, json};

use super::*;
use crate::testing::{Bench, play};

const ALL_EXTRAS: &str = "regen_ring_pct = 2, wand_pct = 2, vampire_ring_pct = 2, sustenance_ring_pct = 2, \
    warm_cloak_pct = 2, vampire_ring_depth = 1, wand_depth = 1";
/// Nothing but 200 steps a depth.
const EMPTY: &str = "meet_chance = 0, items_min = 0, items_max = 0, steps_min = 200, steps_max = 200";

fn bench() -> Bench<Healing> {
    Bench::new(STUDY)
}

fn total(results: &[Value], field: &str) -> f64 {
    results.iter().map(|result| result[field].as_f64().unwrap()).sum()
}

#[test]
fn passing_turns_in_stretches_changes_no_result() {
    let bench = bench();
    for changes in [
        "",
        "new_potions = false, new_regen = false, new_supplies = false",
        ALL_EXTRAS,
        "regen_ring_start = true, regen_ring_gain = 7.5, regen_base = 2.5, regen_min = 1, start_hp = 60",
        "hunger_rate = 1.7, fuel_rate = 0.3, eat_at = 20, regen_hunger = 400, starve_damage = 0, start_rations = 3",
        "hunger_rate = 0, fuel_rate = 9, rest_below_pct = 100, rest_until_pct = 100, dark_step_turns = 3",
        "eat_at = 0, regen_hunger = 0, ration_min = 5, ration_max = 40, start_rations = 200, sustenance_ring_start = true",
    ] {
        let (fast, slow) = (bench.game(changes), Healing { longest_stretch: 1, ..bench.game(changes) });
        for seed in 0..300 {
            assert_eq!(play(&fast, seed), play(&slow, seed), "{changes}, seed {seed}");
        }
    }
}

#[test]
fn an_empty_dungeon_runs_out_of_light_and_then_of_food_on_the_turn() {
    // 500 lit steps, and then two turns a step. Hunger is 0 from turn 1300, and 12 HP last until turn 1311.
    // That turn ends at the death, before it can count as dark.
    let result = &bench().results(EMPTY, 1)[0];
    let fields =
        ["death_cause", "killer", "depth", "turns", "dark_turns", "starved_turns", "hunger_spent", "fuel_spent"];
    assert_eq!(
        json!(fields.map(|field| &result[field])),
        json!(["starvation", "none", 5, 1311, 810, 12, 1300.0, 500.0])
    );
}

#[test]
fn a_ring_of_regeneration_costs_its_hunger_exactly() {
    // 1300 lasts 1000 turns at 1.3 a turn, and 12 HP last 11 more.
    let result = &bench().results(&format!("{EMPTY}, regen_ring_start = true"), 1)[0];
    assert_eq!(result["turns"], 1011);
}

#[test]
fn the_rows_of_a_run_add_up_to_its_totals() {
    for result in bench().results(ALL_EXTRAS, 40) {
        let rows = result["depths"].as_array().unwrap();
        assert_eq!(result["depth"], rows.len());
        assert_eq!(rows.iter().filter(|row| row["died"] == true).count(), usize::from(result["won"] == false));
        assert_eq!(rows.last().unwrap()["death_cause"], result["death_cause"]);
        for count in ["potions_found", "turns", "rests", "fights", "damage_taken", "hp_from_regen"] {
            assert_eq!(result[count].as_f64(), Some(total(rows, count)), "{count}");
        }
        let unfinished = total(rows, "fights") - total(rows, "kills") - total(rows, "fled");
        assert!(unfinished == 0.0 || (unfinished == 1.0 && result["won"] == false));
    }
}

#[test]
fn the_cloak_and_the_ring_of_sustenance_halve_what_a_rest_costs() {
    let plenty = "start_hunger = 99999, start_fuel = 99999, warm_cloak_start = true, sustenance_ring_start = true";
    let results = bench().results(plenty, 20);
    let expected = total(&results, "turns") - total(&results, "rest_turns") / 2.0;
    assert!(total(&results, "rest_turns") > 0.0);
    assert_eq!((total(&results, "hunger_spent"), total(&results, "fuel_spent")), (expected, expected));
}

#[test]
fn a_wand_gives_its_charges_and_is_no_potion() {
    let results = bench().results("heal_rate_scale = 0, wand_start = true", 40);
    assert_eq!(total(&results, "potions_found"), 0.0);
    assert_eq!(results.iter().map(|result| result["doses_used"].as_i64()).max(), Some(Some(5)));
}

#[test]
fn a_vampire_ring_spares_the_adventurer_some_rest() {
    let rests_per_fight = |changes| {
        let results = bench().results(changes, 100);
        total(&results, "rests") / total(&results, "fights")
    };
    assert!(rests_per_fight("vampire_ring_start = true") < 0.7 * rests_per_fight(""));
}

#[test]
fn the_weakest_dose_that_heals_fully_is_chosen_or_else_the_strongest() {
    let (game, seed, mut trace) = (bench().game("start_hp = 200"), Rng::new(0), Trace::off());
    let mut run = Descent::new(&game, &seed, &mut trace);
    for kind in game.catalog.kinds.iter().filter(|kind| ["minor", "medium", "major"].contains(&kind.name.as_str())) {
        run.pick_up(kind, &mut Rng::new(0));
    }
    let mut choice = |missing: i64, threat: f64| {
        run.hp = run.max_hp - missing;
        run.choose_dose(threat).map(|dose| game.catalog.doses[dose].name.as_str())
    };
    assert_eq!([choice(22, 0.0), choice(23, 0.0), choice(150, 0.0)], ["minor", "medium", "major"].map(Some));
    assert_eq!([choice(150, 66.0), choice(10, 10.0)], [None, None]);
}

#[test]
fn spawns_count_every_kind_once() {
    for result in bench().results("mode = spawn, spawns = 100, at_depth = 20", 20) {
        let counts = result.as_object().unwrap().iter().filter(|(name, _)| *name != "healing");
        assert_eq!(counts.filter_map(|(_, count)| count.as_i64()).sum::<i64>(), 100);
        assert_eq!(result["healing"], result["major"].as_i64().unwrap() + result["superior"].as_i64().unwrap());
        assert_eq!(result["heal"], 0);
    }
}

#[test]
fn tracing_changes_no_result() {
    for changes in [ALL_EXTRAS, "mode = spawn, spawns = 9", "mode = combat, at_depth = 26"] {
        bench().assert_tracing_changes_nothing(changes);
    }
}

#[test]
fn bad_parameters_are_refused_by_name() {
    let bench = bench();
    bench.assert_refuses("rest_below_pct = 95", "`rest_below_pct` is 95, which is above `rest_until_pct`, 90");
    bench.assert_refuses("rest_until_pct = 101", "from 0 to 100");
    bench.assert_refuses("items_min = 9", "above `items_max`");
    bench.assert_refuses("potions.minor.min_depth = 11", "above `potions.minor.max_depth`");
    bench.assert_refuses("at_depth = 27", "from 1 to 26");
    bench.assert_refuses("max_rounds = 10001", "from 1 to 10000");
    bench.assert_refuses("regen_min = 0, regen_slope = 1", "0 turns at depth 10");
    bench.assert_refuses("heal_rate_scale = 3.2", "add up to 103.00% at depth 26");
    bench.assert_refuses("food_slope = -1", "food would be -1.00% of spawns at depth 8");
    bench.assert_refuses("rank_below = 0, rank_above = 0", "depth 4 has no monster");
    bench.assert_refuses("weapons.two_handed_sword.rarity = common", "no rare weapon");
    bench.assert_refuses("level_hp = 1d8-9", "must average from 0 to 10000");
}

#[test]
fn no_value_of_any_parameter_panics_or_hangs() {
    for changes in [ALL_EXTRAS, "mode = combat"] {
        bench().assert_survives_wild_values(changes);
    }
}

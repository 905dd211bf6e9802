//! A seed tells the same story in every release. After a deliberate change to a game's rules or
//! words, paste the lines that `fairweight trace` now prints into the fixture.

use serde_json::Value;

use crate::support::Folder;

#[track_caller]
fn assert_tells(command: &str, golden: &str) {
    let data = Folder::new().json(command);
    let told: Vec<&str> = data["trace"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
    for (at, (told, golden)) in told.iter().zip(golden.lines()).enumerate() {
        assert_eq!(*told, golden, "line {}", at + 1);
    }
    assert_eq!(told.len(), golden.lines().count());
}

#[test]
fn an_expedition_tells_its_stored_story() {
    assert_tells(
        "trace expedition --cell zone=goblin_warrens --seed 146",
        include_str!("fixtures/expedition_trace.txt"),
    );
}

#[test]
fn a_healing_run_tells_its_stored_story() {
    assert_tells("trace healing --seed 217", include_str!("fixtures/healing_trace.txt"));
}

#[test]
fn a_traced_trial_ends_as_it_did_in_the_run() {
    for (study, fields) in [
        ("expedition --cell zone=underforge", ["xp", "days"]),
        ("healing --scenario combat --cell at_depth=26", ["rounds", "damage_taken"]),
    ] {
        let folder = Folder::new();
        folder.run(&format!("run {study} --trials 4 --dump trials.csv")).exits(0);
        let dump = folder.read("trials.csv");
        let rows: Vec<Vec<&str>> = dump.lines().map(|line| line.split(',').collect()).collect();
        let column = |name: &str| rows[0].iter().position(|header| *header == name).unwrap();
        assert_eq!(rows.len(), 5);
        for trial in &rows[1..] {
            let traced = folder.json(&format!("trace {study} --seed {}", trial[column("seed")]));
            for field in fields {
                assert_eq!(traced["result"][field].to_string(), trial[column(field)], "{study}: {field}");
            }
        }
    }
}

#[test]
fn the_replay_that_check_prints_shows_the_starvation_without_a_warning() {
    let folder = Folder::new();
    let replay = folder.run(&folder.run("check healing").replay_command());
    assert_eq!(replay.exits(0).says(&["is starving"]).stderr, "");
}

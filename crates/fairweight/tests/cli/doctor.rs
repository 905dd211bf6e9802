//! `fairweight doctor`, on fit and unfit games.

use crate::support::{Folder, results};

fn patient(ailment: &str) -> Folder {
    let study = format!("[game]\ncommand = ['python3', 'patient.py', '{ailment}']\n[matrix]\nsides = [6, 20]");
    Folder::with(&[("patient.py", include_str!("games/patient.py")), ("balance.toml", &study)])
}

#[test]
fn a_fit_game_passes_by_every_route_and_only_people_are_told_its_speed() {
    patient("none").run("doctor").exits(0).says(&["is fit to be measured", "trials a second"]);
    Folder::new().run("doctor expedition").exits(0);

    let folder = Folder::luau("count = (count or 0) + 1 return { roll = rng:int(count, 6) }", "", "");
    let once = folder.run("doctor --format json");
    assert_eq!(once.exits(0).json()["trials"], 200);
    assert_eq!(once, folder.run("doctor --format json --jobs 7"));
    assert!(!once.stdout.contains("second"));
}

#[test]
fn each_ailment_fails_its_own_tests_and_gets_its_own_advice() {
    // The verdicts' initials, for: repeat, order, fresh start, variety, types, tracing.
    for (ailment, verdicts, advice) in [
        ("unseeded", "fufppu", "does not come from its seed"),
        ("seeded-once", "ffpppu", "One trial changes the next"),
        ("cached", "pfpppp", "One trial changes the next"),
        ("salted", "pufppp", "drawn once when the game starts"),
        ("fixed-seed", "pppfpp", "not from a fixed one"),
        ("two-faced", "ppppfp", "`rooms.loot` was"),
        ("chatty", "pppppf", "runs only for the trace"),
    ] {
        let answer = patient(ailment).run("doctor --trials 40 --format json");
        let data = answer.exits(1).says(&[advice]).json();
        let initials: String = results(&data).iter().map(|row| &row["verdict"].as_str().unwrap()[..1]).collect();
        assert_eq!(initials, verdicts, "{ailment}");
    }
}

#[test]
fn a_script_that_loops_over_tables_as_keys_is_told_so_with_a_replay() {
    let body = "local units = {} for id = 1, 30 do units[{ id = id }] = true end return { first = next(units).id }";
    let folder = Folder::luau(body, "", "");
    let answer = folder.run("doctor");
    answer.exits(1).says(&["not fit", "`first` was the number", "whose keys are tables"]);
    folder.run(&answer.replay_command()).exits(0);
}

#[test]
fn a_rare_outcome_is_not_taken_for_a_game_without_chance() {
    Folder::luau("return { jackpot = rng:chance(0.005) }", "", "").run("doctor --trials 150").exits(0);
}

#[test]
fn a_crash_is_a_fault_and_a_study_without_a_game_is_bad_input() {
    Folder::luau("error('broken')", "", "").run("doctor").exits(4).says(&["game.luau:2: broken"]);
    Folder::with(&[("balance.toml", "[params]\nhp = 1")]).run("doctor").exits(2).says(&["no game"]);
}

#[test]
fn a_cluster_is_not_used() {
    let folder = Folder::luau("return { won = rng:chance(0.5) }", "", "");
    // A blank address is an error wherever a cluster is opened.
    folder.run("doctor --cluster ' '").exits(0).says(&["plays on this machine"]);
}

//! The history's file, under rough treatment.

use std::fs;
use std::process::Stdio;

use crate::history::{FILE, coin, each_run};
use crate::support::{Answer, Folder};

/// Written by the first release. It must open, unedited, in every later one.
const VERSION_1: &[u8] = include_bytes!("fixtures/history-version-1.sqlite");

#[test]
fn a_version_1_file_is_read_and_added_to() {
    let folder = coin();
    folder.write(FILE, VERSION_1);
    assert_eq!(each_run(&folder, "note")[0], "as designed");
    assert_eq!(each_run(&folder, "regressed"), [false, true, false, false]);
    assert_eq!(fs::read(folder.file(FILE)).unwrap(), VERSION_1);
    folder.run("check --set p=0.1").exits(1);
    folder.run("history").says(&["p 0.5 → 0.2", "[variant hard]", "run 5, against run 4: wins"]);
}

#[test]
fn a_newer_or_damaged_file_is_left_untouched_and_costs_only_a_warning() {
    let overwritten = |at: usize, bytes: &[u8]| [&VERSION_1[..at], bytes, &VERSION_1[at + bytes.len()..]].concat();
    let mut cases = vec![
        (overwritten(60, &[0, 0, 0, 99]), "from a newer fairweight"),
        (overwritten(60, &[0; 12]), "damaged"),
        (VERSION_1[..VERSION_1.len() / 2].to_vec(), "damaged"),
        (b"x".to_vec(), "damaged"),
        (b"some notes of mine\n".repeat(99), "damaged"),
    ];
    cases.extend((0..VERSION_1.len()).step_by(4096).map(|page| (overwritten(page, &[0xAB; 4096]), "damaged")));
    let folder = coin();
    let usual = folder.run("check --format json --no-record").stdout;
    for (bytes, cause) in cases {
        folder.write(FILE, &bytes);
        folder.run("history").exits(2).says(&[cause]);
        assert_eq!(
            folder.run("check --format json").exits(0).says(&["not recorded", cause, "untouched"]).stdout,
            usual
        );
        assert!(fs::read(folder.file(FILE)).unwrap() == bytes);
    }
}

#[test]
fn damage_to_an_old_record_in_a_large_file_is_found_before_a_write() {
    let folder = coin();
    folder.run("check").exits(0);
    let database = rusqlite::Connection::open(folder.file(FILE)).unwrap();
    database.execute("INSERT INTO parts VALUES ('old', hex(zeroblob(200000)))", []).unwrap();
    drop(database);
    assert_eq!(folder.run("check").exits(0).stderr, "");
    let mut bytes = fs::read(folder.file(FILE)).unwrap();
    bytes[40 * 4096..41 * 4096].fill(0xAB);
    folder.write(FILE, &bytes);
    fs::File::options().write(true).open(folder.file(FILE)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    folder.run("check").exits(0).says(&["damaged"]);
    assert!(fs::read(folder.file(FILE)).unwrap() == bytes);
}

#[test]
fn a_folder_that_cannot_be_made_costs_a_warning_and_not_the_verdict() {
    let folder = coin();
    folder.write(".fairweight", "in the way");
    let answer = folder.run("check --variant hard --format json");
    answer.exits(1).says(&["warning: this run was not recorded"]);
    assert_eq!(answer.stdout, folder.run("check --variant hard --format json --no-record").stdout);
}

#[test]
fn ten_runs_at_once_are_all_recorded_the_first_included() {
    let folder = coin();
    let start = |line: String| folder.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let children: Vec<_> = (0..10).flat_map(|n| [format!("check --note {n}"), "history".into()]).map(start).collect();
    for child in children {
        assert_eq!(Answer::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
    }
    assert_eq!(each_run(&folder, "id"), (1..=10).collect::<Vec<_>>());
    let mut notes = each_run(&folder, "note");
    notes.sort_by_key(ToString::to_string);
    assert_eq!(notes, (0..10).map(|n| n.to_string()).collect::<Vec<_>>());
}

/// What a process killed in the middle of a write leaves: a half-changed file, and its journal.
#[test]
fn a_write_that_was_cut_short_is_undone() {
    let (writer, victim) = (Folder::new(), coin());
    writer.write(FILE, VERSION_1);
    let database = rusqlite::Connection::open(writer.file(FILE)).unwrap();
    let half = "PRAGMA cache_size = 1; BEGIN; DELETE FROM results; UPDATE runs SET note = hex(zeroblob(100000));";
    database.execute_batch(half).unwrap();
    for name in [FILE.to_owned(), format!("{FILE}-journal")] {
        victim.write(&name, fs::read(writer.file(&name)).unwrap());
    }
    assert!(fs::read(victim.file(FILE)).unwrap() != VERSION_1);
    assert_eq!(each_run(&victim, "regressed"), [false, true, false, false]);
    assert_eq!(victim.run("check").exits(0).stderr, "");
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_or_interrupted_loses_no_earlier_record() {
    for (signal, code) in [("KILL", -1), ("INT", 130)] {
        let folder = coin();
        folder.run("check --note kept").exits(0);
        let before = folder.run("history --format json");
        // The game signals fairweight itself, so the run is sure to be under way.
        let game = format!("command = ['sh', '-c', 'read request; kill -{signal} $PPID; cat > /dev/null']");
        crate::history::edit(&folder, "balance.toml", "script = \"game.luau\"", &game);
        folder.run("check --jobs 1").exits(code);
        assert_eq!(folder.run("history --format json"), before);
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_costs_a_warning_and_stores_no_part_of_the_run() {
    let folder = coin();
    let note = "n".repeat(100_000);
    let limited = |blocks: u32| -> Answer {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("ulimit -f {blocks}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_fairweight")]);
        shell.args(["check", "--format", "json", "--note", &note]).current_dir(folder.path()).output().unwrap().into()
    };
    let usual = folder.run("check --format json --no-record").stdout;
    for (runs, blocks) in [0, 2, 20, 80].into_iter().enumerate() {
        assert_eq!(limited(blocks).exits(0).says(&["not recorded"]).stdout, usual);
        assert_eq!(each_run(&folder, "id").len(), runs);
        assert_eq!(folder.run("check").stderr, "");
    }
    assert_eq!(folder.read(".fairweight/.gitignore"), "*\n");
}

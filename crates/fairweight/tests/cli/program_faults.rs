//! Every way in which a program can let fairweight down. None may leave a process behind.
#![cfg(unix)]

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::programs::python_game;
use crate::support::{Answer, Folder};

const STUDY: &str = "[matrix]\nside = ['left']\n[[target]]\nmeasure = 'rate(won)'\nmin = 0.4\nmax = 0.6";
const RUN: &str = "run --trials 300 --jobs 1";

fn awkward(mode: &str, timeout: u32) -> Folder {
    python_game(include_str!("games/awkward.py"), mode, &format!("timeout = {timeout}\n{STUDY}"))
}

#[track_caller]
fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed().as_secs() < 120, "never true: {what}");
        sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn assert_none_left(folder: &Folder) {
    let pids = folder.read("pids").split_whitespace().collect::<Vec<_>>().join(",");
    wait_until("every process has ended", || {
        let states = Answer::from(Command::new("ps").args(["-o", "stat=", "-p", &pids]).output().unwrap()).stdout;
        states.split_whitespace().all(|state| state.starts_with('Z'))
    });
}

fn run(folder: &Folder, line: &str) -> Answer {
    let answer = folder.command(line).env("FAIRWEIGHT_GAME_MEMORY_MB", "100").output().unwrap().into();
    assert_none_left(folder);
    answer
}

/// The fault is pinned on a seed that the game does fail, with that trial's log, its cell and a replay.
#[track_caller]
fn assert_blamed(mode: &str, timeout: u32, phrases: &[&str]) -> (Folder, String) {
    let folder = awkward(mode, timeout);
    let answer = run(&folder, RUN);
    let replay = answer.exits(4).says(phrases).replay_command();
    let seed: u32 = replay.split_whitespace().skip_while(|word| *word != "--seed").nth(1).unwrap().parse().unwrap();
    assert_eq!(seed % 37, 0, "{answer:?}");
    answer.says(&[&format!("about to play {seed}"), "side = left"]);
    (folder, replay)
}

#[test]
fn a_crash_is_pinned_on_its_seed_and_the_printed_command_replays_it() {
    let (folder, replay) = assert_blamed("crash", 60, &["crashed (exit code 1)", "IndexError: the deck is empty"]);
    run(&folder, &replay).exits(4).says(&["IndexError"]);
    assert_blamed("segfault", 60, &["segmentation fault"]);
    assert_blamed("quit", 60, &["exited with no reply"]);
}

#[test]
fn a_crash_or_a_hang_that_does_not_recur_is_still_a_fault() {
    run(&awkward("crash-once", 60), RUN).exits(4).says(&["exit code 3", "did not happen again"]);
    run(&awkward("hang-once", 2), RUN).exits(4).says(&["no reply", "timeout of 2 s", "alone"]);
    run(&awkward("one-request", 60), RUN).exits(4).says(&["keep reading requests"]);
}

#[test]
fn a_game_that_dies_as_it_starts_shows_why() {
    python_game("def (", "", "").run("run").exits(4).says(&["before it read its first request", "SyntaxError"]);
}

#[test]
fn a_hang_ends_at_the_timeout_and_takes_the_games_own_children_with_it() {
    assert_blamed("hang", 2, &["hung", "timeout of 2 s"]);
}

#[test]
fn a_memory_hog_is_stopped() {
    assert_blamed("hog", 60, &["too much memory", "the limit is 100 MB"]);
}

#[test]
fn nonsense_in_a_reply_is_a_fault() {
    assert_blamed("nan", 60, &["NaN", "not a finite number"]);
    assert_blamed("nested", 60, &["`won` is a record inside a record"]);
    assert_blamed("error", 60, &["the deck is empty"]);
}

#[test]
fn each_seed_needs_exactly_one_reply() {
    assert_blamed("repeated", 60, &["replied twice"]);
    assert_blamed("unasked", 60, &["not asked to play"]);
    // With a timeout that no test could wait for.
    assert_blamed("missing", 100_000, &["no reply for this seed"]);
}

#[test]
fn an_endless_line_meets_a_limit() {
    assert_blamed("endless-reply", 60, &["too long", "the limit is 16 MB"]);
    assert_blamed("endless-log", 60, &["no end", "the limit is 256 MB"]);
}

#[test]
fn a_game_that_never_flushes_is_told_so_without_waiting_for_the_timeout() {
    run(&awkward("no-flush", 100_000), RUN).exits(4).says(&["does not flush", "sys.stdout.flush()"]);
}

#[test]
fn a_game_that_ignores_its_seed_fails_check() {
    run(&awkward("unseeded", 60), "check").exits(4).says(&["seed"]);
}

#[test]
fn heavy_logs_any_order_and_windows_text_change_nothing() {
    let line = "run --trials 100 --jobs 2 --format json";
    let plain = run(&awkward("plain", 60), line);
    for mode in ["noisy", "backwards", "windows", "helper"] {
        let folder = awkward(mode, 60);
        assert_eq!(&run(&folder, line), plain.exits(0), "{mode}");
    }
}

#[test]
fn a_batch_may_take_longer_than_the_timeout_of_one_trial() {
    // `serve` passes a request on as it is, where the engine would size it to the game.
    let folder = awkward("slow", 2);
    let mut server = folder.command("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let request = serde_json::json!({ "seeds": (0..40).collect::<Vec<_>>()});
    serde_json::to_writer(server.stdin.take().unwrap(), &request).unwrap();
    assert_eq!(Answer::from(server.wait_with_output().unwrap()).exits(0).stdout.matches("\"result\"").count(), 40);
}

#[test]
fn ctrl_c_and_even_a_kill_end_the_game_and_its_children() {
    for (signal, code) in [(libc::SIGINT, 130), (libc::SIGKILL, -1)] {
        let folder = awkward("hang", 600);
        let lab = folder.command(RUN).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("the game hangs", || folder.file("hanging").exists());
        // SAFETY: no memory is involved, and the process is our own unreaped child.
        unsafe { libc::kill(lab.id().cast_signed(), signal) };
        Answer::from(lab.wait_with_output().unwrap()).exits(code);
        assert_none_left(&folder);
    }
}

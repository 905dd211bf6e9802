//! `check --watch`, `schema` and `completions`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::history::{coin, each_run, edit};
use crate::support::Folder;

/// Only a broken watch ever waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    fn start(folder: &Folder, flags: &str) -> Self {
        let mut command = folder.command(&format!("check --watch {flags}"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, (tell, lines)) = (BufReader::new(child.stderr.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| tell.send(line)));
        Self { child, lines }
    }

    /// The next run tells all of this before it goes back to watching.
    #[track_caller]
    fn tells(&self, phrases: &[&str]) {
        let mut told = String::new();
        while !told.contains("Watching") {
            told += &self.lines.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("{error} after {told}"));
        }
        assert!(phrases.iter().all(|phrase| told.contains(phrase)), "no {phrases:?} in {told}");
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn a_watch_shows_what_each_save_moved_and_outlives_slips_and_faults() {
    let folder = coin();
    let watch = Watch::start(&folder, "--note begun");
    watch.tells(&[]);
    edit(&folder, "balance.toml", "p = 0.5", "p = ");
    watch.tells(&["balance.toml changed", "p = "]);
    edit(&folder, "balance.toml", "[params]\np = \n", "[params]\np = 0.2\n");
    watch.tells(&["⚠ wins", "PASS → ", "FAIL"]);
    edit(&folder, "game.luau", "params.p", "require('odds')");
    watch.tells(&["game.luau changed", "finds no"]);
    folder.write("odds.luau", "return 0.5");
    watch.tells(&["FAIL → ", "better beyond noise"]);
    edit(&folder, "balance.toml", "[params]", "params_file = 'more.json'\n[tables.foes]\nfile = 'foes.csv'\n[params]");
    watch.tells(&["no file `more.json`"]);
    folder.write("more.json", "{}");
    watch.tells(&["more.json changed", "no file `foes.csv`"]);
    folder.write("foes.csv", "id,hp\nrat,3\n");
    watch.tells(&["foes.csv changed", "No target has moved"]);
    std::fs::remove_file(folder.file("balance.toml")).unwrap();
    watch.tells(&["there is no balance.toml"]);
    folder.write("balance.toml", "");
    watch.tells(&["no targets"]);
    assert_eq!(serde_json::json!(each_run(&folder, "note")), serde_json::json!(["begun", null, null, null]));
}

#[cfg(unix)]
#[test]
fn a_watch_follows_the_files_of_a_command_and_ends_quietly_on_ctrl_c() {
    let study = "[game]\ncommand = ['sh', 'game.sh', 'odds.txt']\n[[target]]\nnever = 'lost'";
    let folder = Folder::with(&[("balance.toml", study), ("game.sh", "cat $1 >&2; exit 9"), ("odds.txt", "first")]);
    let mut watch = Watch::start(&folder, "--jobs 1");
    watch.tells(&["first"]);
    edit(&folder, "odds.txt", "first", "second");
    watch.tells(&["odds.txt changed", "second"]);
    edit(&folder, "game.sh", "cat $1", "echo third");
    watch.tells(&["game.sh changed", "third"]);
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", watch.child.id())]).status().unwrap();
    assert_eq!(watch.child.wait().unwrap().code(), Some(130));
    assert_eq!(watch.lines.iter().collect::<String>(), "");
}

#[test]
fn a_bundled_study_cannot_be_watched() {
    Folder::new().run("check expedition --watch").exits(2).says(&["no files to watch", "--from expedition"]);
}

#[test]
fn the_schema_and_the_completions_are_printed() {
    let folder = Folder::new();
    assert_eq!(folder.run("schema").exits(0).json()["properties"]["trials"]["default"], 2000);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        folder.run(&format!("completions {shell}")).exits(0).says(&["history", "max-trials"]);
    }
}

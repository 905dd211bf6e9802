//! A slip in a study or a flag exits 2, and shows the line, the cause and the mend.

use crate::support::Folder;
use crate::toy::ToyStudy;

const TARGET: &str = "[[target]]\nmeasure = 'rate(won)'\nmin = 0.1\n";

#[track_caller]
fn refused(study: &str, line: usize, phrases: &[&str]) {
    ToyStudy::new(study).run("check").exits(2).says(phrases).says(&[&format!("balance.toml:{line}")]);
}

fn target(keys: &str) -> String {
    format!("[matrix]\nlane = [1, 2]\n[[target]]\n{keys}")
}

#[test]
fn an_unknown_key_gets_the_nearest_known_one() {
    refused("trails = 5", 1, &["no key `trails`", "did you mean `trials`?", "trails = 5"]);
    refused("[[targets]]", 1, &["did you mean `target`?"]);
    refused(&target("mesure = 'rate(won)'"), 4, &["did you mean `measure`?"]);
    refused("[game]\nconfidence = 0.9", 2, &["belongs at the top"]);
    refused("[game]\nbuiltin = 'expidition'", 2, &["did you mean `expedition`?"]);
}

#[test]
fn an_unknown_field_measure_or_parameter_gets_the_nearest_known_one() {
    refused(&target("measure = 'mean(rol)'\nmin = 1"), 4, &["no trial has a field `rol`", "did you mean `roll`?"]);
    refused(&target("measure = 'rate(won)'\nmin = 0.1\neach = ['lnae']"), 6, &["did you mean `lane`?"]);
    refused("[measures]\nwins = 'rate(won)'\n[[target]]\nmeasure = 'wnis'\nmin = 0", 4, &["did you mean `wins`?"]);
    refused(&format!("[params]\nbost = 1\n{TARGET}"), 2, &["did you mean `boost`?"]);
    refused(&format!("[variants.easy]\nbost = 1\n{TARGET}"), 2, &["did you mean `boost`?"]);
    refused("[params]\nboost = 1\n[levers]\nbost = { min = 0, max = 1 }", 4, &["did you mean `boost`?"]);
}

#[test]
fn a_band_must_make_sense() {
    refused(&target("measure = 'rate(won)'\nmin = 0.9\nmax = 0.7"), 5, &["upside down", "swap"]);
    refused(&target("measure = 'rate(won)'\nmin = 70\nmax = 90"), 5, &["percent", "\"70%\""]);
    refused(&target("measure = 'rate(won)'\nmin = 70%"), 5, &["in quotes"]);
    refused(&target("measure = 'rate(won)'"), 3, &["no `min` or `max`"]);
    refused(&target("measure = 'rate(won)'\nmin = 0.1\naim = 0.05"), 6, &["outside its band"]);
    refused(&target("measure = 'rate(won)'\neach = []\nmin = 'lane / 10'"), 6, &["differs among the cells"]);
}

#[test]
fn a_target_must_be_about_something() {
    refused(&target("measure = 'rate(won)'\nmin = 0.1\nwhere = 'lane > 5'"), 6, &["matches no cell"]);
    refused(
        &target("measure = 'rate(won)'\nmax = 0.1\nspread = ['p']\n[params]\np = 0.5"),
        6,
        &["fewer than two groups"],
    );
    ToyStudy::new("target = []").run("check").exits(2).says(&["no targets", "[[target]]"]);
}

#[test]
fn a_measure_that_misreads_its_field_is_refused() {
    refused(&target("measure = 'mean(ending)'\nmin = 1"), 4, &["should be a number", "shares"]);
    refused(&target("measure = 'rate(roll)'\nmin = 0.1"), 4, &["should be true or false"]);
    refused(&target("measure = 'rate(ending == 1)'\nmin = 0.1"), 4, &["compares the text"]);
    refused(&target("measure = 'mean(1 / (roll - 1))'\nmin = 1"), 4, &["divides by zero", "seed"]);
    refused(&target("measure = 'mean(roll)'\nmin = 1\nrange = [1, 5]"), 4, &["outside its declared range"]);
    refused(&target("measure = 'rate(won) * 2'\nmin = 1"), 4, &["a measure is one"]);
}

#[test]
fn a_lever_may_not_be_an_axis_or_touch_a_locked_table() {
    refused("[matrix]\np = [0.1]\n[levers]\np = { min = 0, max = 1 }", 4, &["axis"]);
    refused("[params]\np = 0.1\n[levers]\np = { min = 1, max = 0 }", 4, &["upside down"]);
    Folder::new().run("sweep expedition --lever monsters.*.hp=1,2").exits(2).says(&["`monsters` is locked"]);
}

#[test]
fn a_slip_in_a_flag_is_named() {
    let folder = Folder::new();
    for (line, phrase) in [
        ("check expedition --set drfit=1", "did you mean `drift`?"),
        ("check expedition --set zones.underforg.day_mod=1", "did you mean `zones.underforge`?"),
        ("check expedition --set drift=one", "give it a number"),
        ("check expedition --set drift=1.5", "whole number"),
        ("check expedition --set drift", "NAME=VALUE"),
        ("check expedition --set zone=underforg", "did you mean `underforge`?"),
        ("check expedition --cell zone=underforg", "did you mean `underforge`?"),
        ("check expedition --variant shiped", "did you mean `shipped`?"),
        ("check healing --scenario spwan", "did you mean `spawn`?"),
        ("check expedtion", "did you mean `expedition`?"),
        ("check", "fairweight init"),
        ("run expedition --trials 0", "--trials"),
        ("run expedition --dump missing/trials.csv", "cannot be written"),
        ("trace expedition", "--seed"),
        ("compare base shiped --study expedition", "did you mean `shipped`?"),
    ] {
        folder.run(line).exits(2).says(&[phrase]);
    }
}

#[test]
fn each_limit_of_a_study_is_named() {
    let players: Vec<String> = (0..8).map(|at| format!("'p{at}'")).collect();
    let columns: String = (0..1_001).map(|at| format!("c{at} = 1\n")).collect();
    for (study, limit) in [
        ("[matrix]\nlane = { range = [1, 400] }\nidle = { range = [1, 400] }".to_owned(), "the limit is 100000"),
        ("[tables.t]\nrange = { a = [1, 2000], b = [1, 2000] }".to_owned(), "the limit is 1000000 rows"),
        (format!("[tables.t]\nrange = {{ a = [1, 1] }}\n[tables.t.columns]\n{columns}"), "the limit is 1000"),
        (
            "[tables.t]\nrange = { a = [1, 10001] }\ncolumns = { b = 1 }\n[levers]\n't.*.b' = { min = 0, max = 1 }"
                .to_owned(),
            "the limit is 10000",
        ),
        (format!("[seats]\nplayers = [{}]", players.join(", ")), "the limit is 5040"),
        (format!("[measures]\nm = 'mean({}1{})'", "(".repeat(300), ")".repeat(300)), "the limit is 200 levels"),
        (format!("[params]\nidle = {}1{}", "[".repeat(5_000), "]".repeat(5_000)), "the limit is 80 levels"),
        (format!("[params]\n'{}' = 1", ["a"; 5_000].join(".")), "the limit is 80 levels"),
        ("trials = 12000\n[measures]\nm = 'shares(wait)'".to_owned(), "the limit is 10000"),
        ("trials = 2000000000".to_owned(), "to 1073741824"),
        ("#".repeat(17 << 20), "the limit is 16 MB"),
    ] {
        ToyStudy::new(&study).run("run").exits(2).says(&[limit]);
    }
    ToyStudy::new(&TARGET.repeat(10_001)).run("check").exits(2).says(&["the limit is 10000"]);
}

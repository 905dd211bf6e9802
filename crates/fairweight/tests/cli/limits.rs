//! The limits on what a study multiplies into, and the sharing that keeps large studies small.

use serde_json::json;

use crate::support::{Folder, results, row};
use crate::toy::ToyStudy;

fn repeated(times: usize, line: impl Fn(usize) -> String) -> String {
    (0..times).map(line).collect()
}

#[track_caller]
fn assert_refused(study: &str, command: &str, limit: &str) {
    ToyStudy::new(study).run(command).exits(2).says(&[limit]);
}

#[test]
fn tables_have_a_limit_in_all() {
    let columns = repeated(100, |at| format!("c{at} = 1\n"));
    assert_refused(
        &format!("[tables.t]\nrange.a = [1, 100000]\n[tables.t.columns]\n{columns}"),
        "run",
        "10000000 cells",
    );
    assert_refused("[tables.t]\nrange.a = [1, 2]\n[tables.u]\nrange.a = [2, 1000000]", "run", "1000000 rows and");
}

#[test]
fn a_computed_cell_cannot_double_for_ever() {
    let doubling = "[tables.t]\nrange.a = [1, 99]\ncolumns.b = 'if(a == 1, 0, [t[a - 1].b, t[a - 1].b])'";
    assert_refused(doubling, "table", "the limit is 1000 values in a cell");
}

#[test]
fn tables_too_large_for_a_script_are_not_blamed_on_it() {
    let list = repeated(999, |_| "true,".to_owned());
    let study = format!("[params]\nlist = [{list}]\n[tables.t]\nrange.a = [1, 17000]\ncolumns.b = 'list'");
    let answer = Folder::luau("return { x = 1 }", "", &study).run("run --jobs 1");
    answer.exits(2).says(&["tables are too large for a script: the limit is 256 MB"]);
}

#[test]
fn a_table_file_is_refused_by_its_size_alone() {
    let folder = Folder::with(&[("balance.toml", "[tables.t]\nfile = 't.csv'")]);
    std::fs::File::create(folder.file("t.csv")).unwrap().set_len(200_000_001).unwrap();
    folder.run("table").exits(2).says(&["the limit is 200 MB"]);
}

#[test]
fn what_a_matrix_multiplies_has_a_limit() {
    let lanes = |count| format!("[matrix]\nlane = {{ range = [1, {count}] }}\n");
    let table = "[tables.t]\nrange.a = [1, 2000]\n";
    let scenarios = repeated(101, |at| format!("[scenarios.s{at}]\nmatrix.lane.range = [1, 1000]\n"));
    assert_refused(&scenarios, "run", "the limit is 100000 in all");
    let seats = "[seats]\nplayers = ['a', 'b', 'c', 'd', 'e', 'f', 'g']\n";
    assert_refused(&(lanes(100) + seats), "run", "seat orders: the limit is 500000");
    assert_refused(&format!("{}{table}columns.b = 'a * lane'", lanes(2000)), "run", "the limit is 20000000 values");
    let holds = "[[target]]\ntable = 't'\nholds = 'a < lane'";
    assert_refused(&format!("{}{table}{holds}", lanes(251)), "check", "the limit is 500000");
    let targets =
        repeated(251, |at| format!("[[target]]\nname = 't{at}'\nmeasure = 'rate(won)'\nmin = 0.5\neach = []\n"));
    assert_refused(&(lanes(1000) + &targets), "check", "the limit is 250000");
    assert_refused(&(lanes(1000) + "[measures]\nm = 'shares(wait)'"), "run --trials 501", "500000 shared equally");
}

#[test]
fn costly_dice_in_every_row_are_refused_early_and_in_a_few_are_not() {
    let table = |rows| format!("[tables.t]\nrange.a = [1, {rows}]\n");
    let column = "columns.b = 'chance(500d6 > a)'";
    assert_refused(&(table(100_000) + column), "table", "100000 rows: the limit is 30 billion steps");
    let holds = "[[target]]\ntable = 't'\nholds = 'chance(500d6 > a) > 0'";
    assert_refused(&(table(100_000) + holds), "check", "the limit is 30 billion steps");
    ToyStudy::new(&(table(20) + column)).run("table").exits(0);
}

#[test]
fn seats_levers_and_flags_have_limits() {
    let players = repeated(101, |_| "'a', ".to_owned());
    assert_refused(&format!("[seats]\nplayers = [{players}]"), "run", "the limit is 100");
    assert_refused("[game]\ntimeout = 1000001", "run", "at most a million");
    assert_refused("", "run --jobs 1025", "1024");
    assert_refused("", "tune --budget 1000000001", "1000000000");
    let values = |count: usize| (0..count).map(|at| at.to_string()).collect::<Vec<_>>().join(",");
    let study = "params = { idle = 0, base = 0, noise = 0 }\n[[target]]\nmeasure = 'rate(won)'\nmin = 0.5\n";
    assert_refused(study, &format!("sweep --lever idle={}", values(201)), "the limit is 200");
    let grid = ["idle", "base", "noise"].map(|lever| format!("--lever {lever}={}", values(80))).join(" ");
    assert_refused(study, &format!("sweep {grid}"), "the limit is 500,000 figures");
    let levers = "[tables.t]\nrange.a = [1, 401]\ncolumns.b = 1\n[levers]\n't.*.b' = { min = 0, max = 1 }";
    assert_refused(&format!("{study}{levers}"), "tune", "the limit is 400");
}

#[test]
fn calls_have_a_limit_of_depth() {
    let down = |depth| {
        format!("local function f(n) return if n == 0 then 0 else 1 + f(n - 1) end return {{ x = f({depth}) }}")
    };
    Folder::luau(&down(19_900), "", "").run("run --trials 1").exits(0);
    Folder::luau(&down(20_001), "", "").run("run --trials 1").exits(4).says(&["the limit is 20000 calls deep"]);
}

#[test]
fn a_result_has_a_limit_of_fields() {
    let body = "local result = {} for at = 1, 10001 do result['f' .. at] = 1 end return result";
    Folder::luau(body, "", "").run("run").exits(4).says(&["field names: the limit is 10000"]);
}

#[test]
fn cells_that_share_a_table_each_see_their_own_values() {
    let study = "[matrix]\nlevel = [1, 2, 3]\nscale = [10, 20]\n'hero.hp' = [100, 200]\n\
                 [tables.t]\nrange.level = [1, 3]\ncolumns.xp = 'level * scale'\n[measures]\nm = 'mean(x)'";
    let sum = "return { x = params.t[params.level].xp + params.hero.hp + params.level }";
    for body in [sum.to_owned(), format!("params.level += 0 params.t[1].seen = true {sum}")] {
        let data = Folder::luau(&body, "", study).json("run --trials 100 --jobs 2");
        assert_eq!(results(&data).len(), 12);
        for (level, scale, hp) in (0..12).map(|at| (1 + at % 3, 10 + at / 3 % 2 * 10, 100 + at / 6 * 100)) {
            let cell = row(&data, &json!({ "group": { "level": level, "scale": scale, "hero.hp": hp } }));
            assert_eq!(cell["estimate"], f64::from(level * scale + hp + level));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_fit_under_a_cap_on_addresses() {
    let folder = Folder::luau("return { x = #string.rep('x', 2e7) }", "", "[measures]\nm = 'mean(x)'");
    // As many heaps as glibc would allow itself on a machine of 64 cores.
    let line = "ulimit -v 4000000; MALLOC_ARENA_MAX=512 \"$0\" run --trials 4 --jobs 64";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_fairweight")]).current_dir(folder.path());
    crate::support::Answer::from(shell.output().unwrap()).exits(0);
}

#[test]
fn a_roll_out_of_an_endless_game_is_cut_at_its_limit() {
    let game = "return {
        start = function() return { moves = 0 } end,
        to_move = function() return 1 end,
        actions = function() return { 1, 2 } end,
        apply = function(state) state.moves += 1 end,
        scores = function(state)
            assert(state.moves == 1, `scored after {state.moves} moves`)
            return { 0 }
        end,
    }";
    let study = "[game]\nscript = 'game.luau'\n[params]\nseats = ['mcts(1)']\nmax_turns = 1";
    let folder = Folder::with(&[("balance.toml", study), ("game.luau", game)]);
    // One move in the tree, and a thousand at random.
    folder.run("run --trials 1").exits(4).says(&["looking ahead", "scored after 1001 moves"]);
}

#[test]
fn a_result_has_a_limit_of_child_tables() {
    let body = "local result = {} for at = 1, 10001 do result['t' .. at] = {} end return result";
    Folder::luau(body, "", "").run("run --jobs 1").exits(4).says(&["the limit is 10000"]);
}

#[test]
fn too_much_in_all_is_refused_before_any_table_is_read() {
    // Reading would stop at the first row's stray quote.
    let rows = format!("a,b\n\"1\n\"2,3\n{}", "1,2\n".repeat(600_000));
    let study = "[tables.t]\nfile = 't.csv'\n[tables.u]\nfile = 't.csv'";
    Folder::with(&[("balance.toml", study), ("t.csv", &rows)]).run("table").exits(2).says(&["1000000 rows and"]);
}

#[test]
fn thousands_of_targets_with_one_name_are_each_given_their_own() {
    let target = |name: &str| format!("[[target]]\nname = '{name}'\ntable = 't'\nholds = 'a > 0'\n");
    let targets = target("x (3)") + &target("x").repeat(4_999) + &target("x (2)");
    let data = ToyStudy::new(&format!("[tables.t]\nrange.a = [1, 1]\n{targets}")).json("check");
    let names = [0, 1, 2, 3, 4_999, 5_000].map(|at| results(&data)[at]["target"].as_str().unwrap());
    assert_eq!(names, ["x (3)", "x", "x (2)", "x (4)", "x (5000)", "x (2) (2)"]);
}

#[test]
fn the_cells_that_table_shows_have_a_limit() {
    let header = repeated(999, |at| format!("c{at},")) + "last\n";
    let study = "[tables.t]\nfile = 't.csv'\ncolumns.own = 'lane'\n[matrix]\nlane.range = [1, 500]";
    let folder =
        Folder::with(&[("balance.toml", study), ("t.csv", &(header + &("1,".repeat(999) + "1\n").repeat(10)))]);
    folder.run("table --format json").exits(2).says(&["the limit of `table` is 5000000 cells", "--cell"]);
    assert_eq!(folder.json("table --cell lane=7")["rows"][9]["own"], 7);
}

use serde_json::{Value, json};

use crate::support::{Folder, results};

const ECONOMY: &str = r#"
[params]
slope = 0.29
hp = 12

[variants.steep]
slope = 0.5

[tables.potions]
file = "potions.csv"
key = "name"
[tables.potions.columns]
heals = "mean(dice)"
fills = "chance(dice >= hp)"

[tables.shops]
file = "shops.csv"

[tables.prices]
range = { depth = [1, 3] }
[tables.prices.columns]
twice = "2 * price"
price = "floor(slope * 100) * depth"
spent = "price + if(depth == 1, 0, prices[depth - 1].spent)"
"#;

fn economy(more: &str) -> Folder {
    Folder::with(&[
        ("balance.toml", &format!("{ECONOMY}{more}")),
        ("potions.csv", "name,dice\nminor,2d6\nmajor,d4+10\nflat,12\n"),
        ("shops.csv", "town,stock\nAsh,3\nElm,5\n"),
    ])
}

fn column(data: &Value, name: &str) -> Value {
    data["rows"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn columns_are_exact_and_may_come_in_any_order() {
    assert_eq!(
        economy("").json("table --name prices")["rows"],
        json!([
            {"depth": 1, "twice": 58, "price": 29, "spent": 29},
            {"depth": 2, "twice": 116, "price": 58, "spent": 87},
            {"depth": 3, "twice": 174, "price": 87, "spent": 174},
        ])
    );
}

#[test]
fn a_column_of_dice_has_exact_means_and_chances() {
    let data = economy("").json("table --name potions");
    assert_eq!(column(&data, "heals"), json!([7, 12.5, 12]));
    assert_eq!(column(&data, "fills"), json!([1.0 / 36.0, 0.75, 1]));
}

#[test]
fn overrides_reach_the_formulas() {
    let folder = economy("");
    assert_eq!(column(&folder.json("table --name prices --variant steep"), "price"), json!([50, 100, 150]));
    assert_eq!(column(&folder.json("table --name prices --variant steep --set slope=1"), "price")[0], 100);
    assert_eq!(column(&folder.json("table --name potions --set potions.minor.dice=3d6"), "heals")[0], 10.5);
}

#[test]
fn without_a_name_it_shows_the_tables_with_formulas_and_names_the_rest() {
    let folder = economy("");
    folder.run("table").exits(0).says(&["potions has 3 rows", "prices has 3 rows", "table --name shops"]);
    let tables = column(&folder.json("table"), "table");
    assert_eq!(tables, json!(["potions", "potions", "potions", "prices", "prices", "prices"]));
    assert_eq!(folder.run("table --name shops --format csv").stdout, "town,stock\nAsh,3\nElm,5\n");
}

#[test]
fn each_column_of_numbers_gets_a_chart_and_its_ends() {
    economy("").run("table --name prices").exits(0).says(&["price ▁", "█ 29 (depth 1) 87 (depth 3)", "by depth"]);
}

#[test]
fn a_table_is_repeated_only_for_the_axes_that_change_it() {
    let folder = economy("[matrix]\nhp = [2, 99]\nslope = [0.01, 0.02]\n");
    let data = folder.json("table --name prices");
    assert_eq!(data["tables"][0]["columns"], json!(["slope", "depth", "twice", "price", "spent"]));
    assert_eq!(column(&data, "price"), json!([1, 2, 3, 2, 4, 6]));
    assert_eq!(column(&folder.json("table --name prices --cell slope=0.02"), "price"), json!([2, 4, 6]));
    assert_eq!(column(&folder.json("table --name shops"), "stock"), json!([3, 5]));
}

#[test]
fn a_study_with_no_game_gets_one_exact_verdict_a_row() {
    let folder = economy("[[target]]\ntable = \"prices\"\nholds = \"price / 100 <= 0.58\"\n");
    let data = folder.run("check --format json").exits(1).json();
    let verdicts: Vec<_> = results(&data).iter().map(|row| json!([row["group"]["depth"], row["verdict"]])).collect();
    assert_eq!(json!(verdicts), json!([[1, "pass"], [2, "pass"], [3, "fail"]]));
    assert_eq!(data["trials"], 0);
    folder.run("check --set slope=0.19").exits(0);
}

#[test]
fn a_slip_is_named() {
    economy("a = \"b + 1\"\nb = \"c\"\nc = \"a\"\n").run("table").exits(2).says(&["cycle", "a → b → c → a"]);
    economy("each = \"6 / (depth - 2)\"\n").run("table").exits(2).says(&["prices.2", "divides by zero"]);
    economy("each = \"2 * prise\"\n").run("table").exits(2).says(&["balance.toml:25:13] 25 │ each = \"2 * prise\""]);
    economy("").run("table --name price").exits(2).says(&["no table `price`", "`prices`"]);
    economy("").run("table --set potions.minor.dice=2d0").exits(2).says(&["potions.minor", "at least one side"]);
    Folder::with(&[("balance.toml", "[params]\nhp = 1\n")]).run("table").exits(2).says(&["no tables"]);
}

#[test]
fn the_healing_study_shows_its_regeneration() {
    let turns = column(&Folder::new().json("table healing --name regen"), "turns_per_hp");
    assert_eq!(turns, (1..=26).map(|depth| (10 - depth / 5).max(5)).collect::<Value>());
}

#[test]
fn a_cycle_through_two_tables_names_both_and_a_name_with_spaces_is_pointed_to_backticks() {
    let tables =
        "[tables.z]\nrange.n = [1, 2]\ncolumns.ehp = 'r[n].v'\n[tables.r]\nrange.n = [1, 2]\ncolumns.v = 'z[n].ehp'";
    Folder::with(&[("balance.toml", tables)]).run("table").exits(2).says(&["ehp → r.v → ehp"]);
    economy("a = 'Hit Points * 2'\n").run("table").exits(2).says(&["backticks"]);
}

#[test]
fn a_table_with_no_rows_keeps_its_header_in_csv() {
    let folder = Folder::with(&[("balance.toml", "[tables.t]\nfile = 't.csv'"), ("t.csv", "id,hp\n")]);
    assert_eq!(folder.run("table --format csv").exits(0).stdout, "id,hp\n");
}

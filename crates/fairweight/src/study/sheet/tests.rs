use fairweight_core::value::Value;

use super::{Sheet, SheetOptions, read};

fn keyed() -> SheetOptions {
    SheetOptions { key: vec!["name".into()], ..SheetOptions::default() }
}

#[test]
fn every_way_of_saving_gives_the_clean_table() {
    let clean = Sheet {
        columns: vec!["Name".into(), "hp".into(), "block".into(), "damage".into()],
        rows: vec![
            vec!["bat".into(), Value::Int(1200), Value::Float(0.29), "1d6".into()],
            vec!["émeu".into(), Value::Int(-3), Value::Null, Value::Int(0)],
        ],
    };
    for saved in [
        "Name,hp,block,damage\nbat,1200,0.29,1d6\némeu,-3,,0\n",
        "\u{feff}sep=;\r\nName;hp;block;damage\r\nbat;1.200;0,29;1d6\r\némeu;-3;;0",
        "Name;hp;block;damage\rbat;1 200;29 %;1d6\rémeu;−3,0;;0\r",
        "Monsters, March\n\nName\thp\tblock\tdamage\n\nbat\t1,200\t0.29\t1d6\némeu\t-3\t\t0\n",
        ",Monsters,,,,\n,,,,,\n, Name ,hp\u{a0},,block,damage\n,\"bat\",1.2e3,, \"29%\" ,1d6\n,émeu,-3.0,,,0\n,,,,,\n",
    ] {
        for options in [keyed(), SheetOptions::default()] {
            let sheet = read("t.csv", saved.as_bytes(), &options).unwrap();
            assert_eq!(format!("{sheet:?}"), format!("{clean:?}"), "{saved}");
        }
    }
}

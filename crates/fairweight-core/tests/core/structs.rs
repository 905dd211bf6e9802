use std::collections::BTreeMap;

use fairweight_core::value::{Rational, Value, field_names};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::value;

#[derive(Debug, PartialEq, Deserialize)]
struct Monster {
    name: String,
    hp: u8,
    flies: bool,
    size: Size,
    aura: Option<f64>,
}

#[derive(Debug, PartialEq, Deserialize)]
enum Size {
    Small,
    Huge { reach: i32 },
}

fn read<T: DeserializeOwned>(json: serde_json::Value) -> Result<T, String> {
    T::deserialize(value(json)).map_err(|error| error.to_string())
}

#[test]
fn a_row_is_read_as_forgivingly_as_a_spreadsheet_needs() {
    let row = json!({"Name": 7, "HP": 3.0, "flies": 1, "size": "SMALL", "aura": null, "notes": ["unused"]});
    assert_eq!(read(row), Ok(Monster { name: "7".into(), hp: 3, flies: true, size: Size::Small, aura: None }));
    assert_eq!(read(json!({"Huge": {"reach": 2}})), Ok(Size::Huge { reach: 2 }));
    assert_eq!(read(json!(2)), Ok(Some(2.0)));
    assert_eq!(f64::deserialize(Value::from(Rational::new(1.into(), 4.into()))).unwrap(), 0.25);
}

#[test]
fn the_exact_spelling_of_a_field_wins_over_another_case() {
    let row = json!({"name": "bat", "HP": 1, "hp": 2, "flies": true, "size": "Small"});
    assert_eq!(read::<Monster>(row).unwrap().hp, 2);
}

#[test]
fn a_keyed_table_is_read_by_key_or_as_its_rows_in_order() {
    let table = json!({"10": "deep", "2": "shallow"});
    assert_eq!(read(table.clone()), Ok(BTreeMap::from([(2u32, "shallow".to_owned()), (10, "deep".to_owned())])));
    assert_eq!(read(table), Ok(vec!["deep".to_owned(), "shallow".to_owned()]));
}

#[test]
fn a_value_that_does_not_fit_is_never_bent_to_fit() {
    for (message, words) in [
        (read::<u8>(json!(2.5)).unwrap_err(), "a whole number, but it is the number 2.5"),
        (read::<u8>(json!(256)).unwrap_err(), "from 0 to 255"),
        (read::<u32>(json!(-1)).unwrap_err(), "from 0 to"),
        (read::<f64>(json!("many")).unwrap_err(), "a number, but it is the text 'many'"),
        (read::<f64>(json!(null)).unwrap_err(), "an empty value"),
        (read::<bool>(json!(2)).unwrap_err(), "true or false"),
        (read::<String>(json!([1])).unwrap_err(), "text, but it is a list"),
        (read::<Vec<u8>>(json!(1)).unwrap_err(), "should be a list"),
        (read::<Size>(json!("Smal")).unwrap_err(), "`Small`"),
        (read::<Monster>(json!({"name": "bat"})).unwrap_err(), "`hp` is missing"),
    ] {
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_struct_names_its_fields_and_a_map_takes_any() {
    assert_eq!(field_names::<Monster>(), Some(&["name", "hp", "flies", "size", "aura"][..]));
    assert_eq!(field_names::<BTreeMap<String, u8>>(), None);
}

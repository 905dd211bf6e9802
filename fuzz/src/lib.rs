//! What the fuzz targets share. The lab's parsers are private, so their files are compiled here a second time.

#![allow(dead_code, unused_imports)]

use fairweight_core::expr::ExprError;
use fairweight_core::value::Map;

#[path = "../../crates/fairweight/src/error.rs"]
pub mod error;

#[path = "../../crates/fairweight/src/study"]
pub mod study {
    pub mod sheet;
    pub mod text;
}

#[path = "../../crates/fairweight/src/play"]
pub mod play {
    mod backend;
    mod lock;
    pub mod protocol;
    mod record;
    mod record_writer;
    mod setup;

    pub use backend::{Backend, Done, PlayError, Worker};
    pub use record::{Datum, Record};
    pub use setup::Setup;

    pub mod process {
        pub mod inbox;
    }
}

/// Something of every kind for a name to stand for.
pub static NAMES: std::sync::LazyLock<Map> = std::sync::LazyLock::new(|| {
    let names = r#"{
        "a": 3, "b": 0.29, "h": 1e308, "s": 5e-324, "m": -9223372036854775808, "n": null, "y": true,
        "w": "2d6+1", "x": "é", "d8": 2, "l": [1, "d4", [2]], "t": {"1": {"v": 2, "w": "d6!"}, "k": {"v": null}}
    }"#;
    serde_json::from_str(names).unwrap()
});

/// An error must point at whole letters of its text, and say both its cause and its mend.
pub fn check_error(text: &str, error: &ExprError) {
    assert!(text.get(error.span.clone()).is_some(), "{error:?}");
    assert!(!error.cause.is_empty() && !error.mend.is_empty(), "{error:?}");
}

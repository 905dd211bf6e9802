//! Any text is an expression with a value, or an error that points into it.

#![no_main]

use fairweight_core::expr;
use fairweight_fuzz::{NAMES, check_error};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match expr::parse(text).and_then(|expr| expr::evaluate(&expr, &*NAMES)) {
        Ok(value) => {
            assert!(value.as_f64().is_none_or(f64::is_finite));
            std::hint::black_box((value.to_string(), serde_json::to_string(&value).unwrap()));
        }
        Err(error) => check_error(text, &error),
    }
});

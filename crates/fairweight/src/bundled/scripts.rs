//! The starters that are written in Luau.

use super::owned;

const EDITOR_TYPES: (&str, &str) = ("fairweight.luau", include_str!("../../starters/luau/fairweight.luau"));

pub fn luau() -> Vec<(&'static str, String)> {
    owned(&[
        ("balance.toml", include_str!("../../starters/luau/balance.toml")),
        ("game.luau", include_str!("../../starters/luau/game.luau")),
        EDITOR_TYPES,
    ])
}

pub fn luau_turns() -> Vec<(&'static str, String)> {
    owned(&[
        ("balance.toml", include_str!("../../starters/luau-turns/balance.toml")),
        ("game.luau", include_str!("../../starters/luau-turns/game.luau")),
        EDITOR_TYPES,
    ])
}

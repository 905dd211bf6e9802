//! Builds a game from its bundled study without the lab, and the checks that every game must pass.

use std::marker::PhantomData;
use std::sync::Arc;

use fairweight_core::value::{Map, Value, parse_decimal};
use fairweight_core::{Game, Rng, Trace};
use serde::Deserialize;

use crate::StudyFiles;

pub struct Bench<G> {
    defaults: Value,
    game: PhantomData<G>,
}

impl<G: Game> Bench<G> {
    /// The study's `[params]`, and each of its tables keyed by the first column.
    pub fn new(study: StudyFiles) -> Self {
        let mut defaults = from_toml(&study[0].1.parse::<toml::Table>().unwrap()["params"]);
        for (file, text) in &study[1..] {
            *entry(&mut defaults, file.trim_end_matches(".csv")) = from_csv(text);
        }
        Self { defaults, game: PhantomData }
    }

    /// `changes` is written as `path = value, path = value`.
    pub fn try_game(&self, changes: &str) -> Result<G, String> {
        let mut params = self.defaults.clone();
        for (path, value) in changes.split(',').filter_map(|change| change.split_once('=')) {
            *entry(&mut params, path.trim()) = from_cell(value.trim());
        }
        let params = G::Params::deserialize(params).map_err(|error| error.to_string())?;
        G::new(params).map_err(|error| error.to_string())
    }

    pub fn game(&self, changes: &str) -> G {
        self.try_game(changes).unwrap_or_else(|error| panic!("{changes}: {error}"))
    }

    /// The results of the first so many seeds.
    pub fn results(&self, changes: &str, seeds: u64) -> Vec<serde_json::Value> {
        let game = self.game(changes);
        (0..seeds).map(|seed| serde_json::to_value(play(&game, seed)).unwrap()).collect()
    }

    #[track_caller]
    pub fn assert_refuses(&self, changes: &str, words: &str) {
        let message = self.try_game(changes).err().unwrap_or_else(|| panic!("{changes} was accepted"));
        assert!(message.contains(words), "{changes}: {message}");
    }

    pub fn assert_tracing_changes_nothing(&self, changes: &str)
    where
        G::Outcome: PartialEq + std::fmt::Debug,
    {
        let game = self.game(changes);
        for seed in 0..100 {
            let mut trace = Trace::on();
            assert_eq!(game.play(&mut Rng::new(seed), &mut trace), play(&game, seed), "seed {seed}");
            assert!(!trace.into_lines().is_empty());
        }
    }

    /// Sets each parameter, and each cell of every table's first row, to one wild value after
    /// another. Each must be refused, or play to the end without overflowing.
    pub fn assert_survives_wild_values(&self, changes: &str) {
        const WILD: [&str; 10] = [
            "0",
            "-1",
            "0.000001",
            "1000",
            "10000",
            "1000000",
            "-1000000",
            "9223372036854775807",
            "-1e300",
            "1d4-1d6+1",
        ];
        let (mut played, mut refused) = (0, 0);
        for path in self.paths() {
            for value in WILD {
                match self.try_game(&format!("{changes}, {path} = {value}")) {
                    Ok(game) => {
                        std::hint::black_box([play(&game, 0), play(&game, 1)]);
                        played += 1;
                    }
                    Err(_) => refused += 1,
                }
            }
        }
        assert!(played > 100 && refused > 100, "{played} played, {refused} refused");
    }

    fn paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (name, value) in self.defaults.as_map().unwrap() {
            match value.as_map().and_then(Map::first) {
                Some((key, row)) => {
                    paths.extend(row.child_names().iter().map(|column| format!("{name}.{key}.{column}")))
                }
                None => paths.push(name.to_string()),
            }
        }
        paths
    }
}

pub fn play<G: Game>(game: &G, seed: u64) -> G::Outcome {
    game.play(&mut Rng::new(seed), &mut Trace::off())
}

fn entry<'a>(params: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(params, |parent, name| match parent {
        Value::Map(map) => Arc::make_mut(map).entry(name.into()).or_default(),
        _ => panic!("no such path: {path}"),
    })
}

fn from_toml(value: &toml::Value) -> Value {
    match value {
        toml::Value::Table(table) => {
            table.iter().map(|(name, value)| (name.as_str().into(), from_toml(value))).collect::<Map>().into()
        }
        toml::Value::String(text) => text.as_str().into(),
        other => from_cell(&other.to_string()),
    }
}

fn from_csv(text: &str) -> Value {
    let mut lines = text.lines().map(|line| line.split(',').collect::<Vec<_>>());
    let header = lines.next().unwrap();
    let row = |cells: &[&str]| -> Map {
        header.iter().zip(cells).map(|(name, cell)| ((*name).into(), from_cell(cell))).collect()
    };
    lines.map(|cells| (cells[0].into(), row(&cells).into())).collect::<Map>().into()
}

fn from_cell(text: &str) -> Value {
    text.parse::<bool>()
        .map(Value::from)
        .ok()
        .or_else(|| parse_decimal(text).map(Value::from))
        .unwrap_or_else(|| text.into())
}

//! From a study's text to a checked [`Study`].

use std::sync::Arc;

use fairweight_core::suggest;
use fairweight_core::value::{Map, Value, same_name};

use super::document::{self, Checked, Node, Section};
use super::formula::Formula;
use super::game::{GameSpec, Route};
use super::measures::Measure;
use super::origin::Origin;
use super::overrides::Override;
use super::scenario::Scenario;
use super::size::{MatrixSizes, TableSizes};
use super::tables::{Table, Tables};
use super::{MAX_TRIALS, Study, keys, paths};
use crate::error::{InputError, Source};

const MAX_TARGETS: usize = 10_000;

impl Study {
    pub fn load(origin: Origin) -> Checked<Self> {
        let source = origin.study_source()?;
        Self::from_source(origin, source)
    }

    /// As [`load`](Self::load), with this text in place of the study's file.
    pub fn from_source(origin: Origin, source: Arc<Source>) -> Checked<Self> {
        let document = document::parse(&source)?;
        let top = document.section(keys::STUDY)?;
        let game = GameSpec::read(top.get("game"), &origin)?;
        let (tables, defaults) = read_defaults(&top, &game, &origin)?;
        let mut sizes = MatrixSizes::default();
        let mut scenarios = vec![sizes.admit(Scenario::top_level(&top, &tables)?)?];
        for node in top.entries("scenarios")? {
            scenarios.push(sizes.admit(Scenario::read(node, &tables)?)?);
        }
        let variant = |node: &Node| Ok((node.key.clone(), Override::read_all(node.entries()?)));
        let measure = |node| Measure::read(node, &scenarios).map(Arc::new);
        let mut study = Self {
            name: top.read("name", Node::text)?.unwrap_or_else(|| "Balance study".to_owned()),
            seed: top.read("seed", |node| node.whole(0, i64::MAX.cast_unsigned()))?.unwrap_or(1),
            trials: top.read("trials", |node| node.whole(1, MAX_TRIALS))?.unwrap_or(2_000),
            max_trials: top.read("max_trials", |node| node.whole(1, MAX_TRIALS))?.unwrap_or(100_000),
            confidence: top.read("confidence", read_confidence)?.unwrap_or(0.95),
            declared: Override::read_all(top.entries("params")?),
            variants: top.entries("variants")?.iter().map(variant).collect::<Checked<_>>()?,
            measures: top.entries("measures")?.iter().map(measure).collect::<Checked<_>>()?,
            params: defaults,
            known: Value::Null,
            levers: Vec::new(),
            targets: Vec::new(),
            exact_targets: Vec::new(),
            percent_measures: Default::default(),
            warnings: Vec::new(),
            origin,
            source,
            game,
            tables,
            scenarios,
        };
        study.declare_params()?;
        let mut levers = Vec::new();
        study.read_levers(top.entries("levers")?, "", &mut levers)?;
        study.levers = levers;
        let targets = top.get("target").map(Node::items).unwrap_or_default();
        if let Some(node) = targets.get(MAX_TARGETS) {
            return Err(node.key_error(
                format!("there are too many targets: the limit is {MAX_TARGETS}"),
                "group them with `each`",
            ));
        }
        targets.iter().try_for_each(|node| study.add_target(node))?;
        let in_percent = study.targets.iter().filter(|target| target.is_in_percent());
        study.percent_measures = in_percent.map(|target| target.measure.name.clone()).collect();
        Ok(study)
    }

    fn declare_params(&mut self) -> Checked<()> {
        let from_file = self.game.params_file.as_ref();
        for declared in &self.declared {
            if let Some((file, Err(missing))) =
                from_file.map(|(file, params)| (file, paths::expand(params, &declared.path)))
                && let Some(nearest) = suggest::nearest(&missing.step, &missing.known)
                && paths::expand(&self.params, &declared.path).is_err()
            {
                self.warnings
                    .push(format!("[params] adds `{}`, which {file} does not have; it has `{nearest}`", declared.path));
            }
            declared.declare(&mut self.params, &self.tables)?;
        }
        for misplaced in self
            .declared
            .iter()
            .filter(|declared| ["trials", "max_trials", "confidence"].contains(&declared.path.as_str()))
        {
            self.warnings.push(format!(
                "`{}` under [params] goes to the game; the study's own belongs above the first [section]",
                misplaced.path
            ));
        }
        self.known = self.params.clone();
        for scenario in &self.scenarios {
            let axes =
                scenario.axes.iter().map(|axis| Override::new(&axis.name, axis.values[0].clone(), axis.place.clone()));
            for declared in scenario.params.iter().cloned().chain(axes) {
                if let Err(missing) = paths::expand(&self.known, &declared.path) {
                    if let Some(meant) = missing.known.iter().find(|known| {
                        suggest::is_slip_for(&missing.step, known)
                            && self.tables.get(known).is_none()
                            && format!("{}s", missing.step) != **known
                    }) {
                        self.warnings
                            .push(format!("`{}` is a new parameter beside `{meant}`: is it misspelt?", declared.path));
                    }
                    declared.declare(&mut self.known, &self.tables)?;
                }
            }
        }
        Ok(())
    }

    /// Checks every parameter's name, now that the game has said which ones it reads, if it can.
    pub fn vet_names(&mut self, game_reads: Option<Vec<String>>) -> Checked<()> {
        if let Some(names) = game_reads {
            let is_idle = |path: &str| {
                let root = paths::root(path);
                !names.iter().any(|name| same_name(name, root))
                    && self.tables.get(root).is_none()
                    && !self.formulas_read(root)
            };
            let scenario_params = self.scenarios.iter().flat_map(|scenario| &scenario.params);
            if let Some(idle) = self.declared.iter().chain(scenario_params).find(|declared| is_idle(&declared.path)) {
                let root = paths::root(&idle.path);
                return Err(InputError::new(
                    format!("the game has no parameter `{root}`"),
                    suggest::mend(root, &names),
                )
                .at(&idle.place));
            }
            let mut warnings = Vec::new();
            for axis in self.scenarios.iter().flat_map(|scenario| &scenario.axes).filter(|axis| is_idle(&axis.name)) {
                let cause = format!("the game has no parameter `{}`", axis.name);
                if suggest::nearest(&axis.name, &names).is_some() && axis.name.len() > 4 {
                    return Err(InputError::new(cause, suggest::mend(&axis.name, &names)).at(&axis.place));
                }
                warnings.push(format!("{cause}, so that axis changes only the seeds"));
            }
            self.warnings.extend(warnings);
            for name in names {
                if self.known.child(&name).is_none() {
                    *paths::entry(&mut self.known, &[name.into()]) = Value::Null;
                }
            }
        }
        self.variants.values().flatten().try_for_each(|change| change.targets(&self.known).map(drop))
    }

    /// A parameter that the game ignores may still serve a column, a band or a measure.
    fn formulas_read(&self, name: &str) -> bool {
        let columns = self.tables.iter().flat_map(|table| &table.computed).map(|(_, formula)| formula);
        let measures = self.measures.iter().map(|measure| &measure.formula);
        let targets = self.targets.iter().flat_map(|target| {
            target
                .promise
                .band()
                .into_iter()
                .flat_map(|band| band.formulas())
                .chain(&target.filter)
                .chain([&target.measure.formula])
        });
        let exact = self.exact_targets.iter().flat_map(|target| target.filter.iter().chain([&target.holds]));
        let mut formulas = columns.chain(measures).chain(targets).chain(exact);
        formulas.any(|formula| formula.expr.names().iter().any(|read| same_name(read, name)))
    }
}

/// The tables, and all that lies under `[params]`: a builtin game's defaults, the `params_file`, and the tables' rows.
fn read_defaults(top: &Section<'_>, game: &GameSpec, origin: &Origin) -> Checked<(Tables, Value)> {
    let mut sizes = TableSizes::default();
    let mut tables =
        top.entries("tables")?.iter().map(|node| Table::read(node, origin, &mut sizes)).collect::<Checked<Vec<_>>>()?;
    let mut params = Value::from(Map::new());
    if let (Some((Route::Builtin(builtin), _)), Origin::File(_)) = (&game.route, origin) {
        let bundled = Study::load(Origin::Bundled(builtin.study()))?;
        params = bundled.params;
        for table in bundled.tables.tables {
            if let Value::Map(params) = &mut params
                && (table.file.is_none() || tables.iter().any(|own| same_name(&own.name, &table.name)))
            {
                Arc::make_mut(params).shift_remove(&table.name);
            } else {
                tables.push(Table { inherited: true, ..table });
            }
        }
    }
    if let Some((_, from_file)) = &game.params_file {
        paths::merge(&mut params, from_file);
    }
    for table in tables.iter().filter(|table| !table.inherited) {
        *paths::entry(&mut params, std::slice::from_ref(&table.name)) = table.rows.clone();
    }
    Ok((Tables::new(tables)?, params))
}

fn read_confidence(node: &Node) -> Checked<f64> {
    match Formula::constant(node)? {
        confidence if (0.5..=0.999_999_999).contains(&confidence) => Ok(confidence),
        _ => Err(node.misfit("at least 0.5 and below 1", "confidence = 0.95")),
    }
}

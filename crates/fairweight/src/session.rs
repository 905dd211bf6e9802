//! A study, what the command line chose of it, and the engine that plays its game.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::error::{InputError, Result};

use crate::play::{Arm, Backend, Engine, Progress, Survey};
use crate::study::{Choice, Setting, Study};

/// How many games show what a scenario's results look like.
const SURVEY_GAMES: usize = 8;

pub struct Session {
    pub study: Rc<Study>,
    pub choice: Choice,
    engine: Option<Rc<Engine>>,
    surveys: RefCell<BTreeMap<usize, Arc<Survey>>>,
}

impl Session {
    /// `backend` is `None` for a study with no game.
    pub fn new(
        mut study: Study,
        choice: Choice,
        backend: Option<Arc<dyn Backend>>,
        jobs: usize,
        progress: Progress,
    ) -> Result<Self> {
        study.vet_names(backend.as_ref().and_then(|backend| backend.parameter_names()))?;
        let engine = backend.map(|backend| Engine::new(backend, jobs, study.game.timeout, progress)).transpose()?;
        Ok(Self { study: Rc::new(study), choice, engine: engine.map(Rc::new), surveys: RefCell::default() })
    }

    /// The same study and engine under another choice, such as another variant.
    pub fn with_choice(&self, choice: Choice) -> Self {
        Self { study: self.study.clone(), choice, engine: self.engine.clone(), surveys: RefCell::default() }
    }

    pub fn engine(&self) -> Result<&Engine> {
        self.engine.as_deref().ok_or_else(|| {
            let mend = "under [game], name a `script`, a `command` or a `builtin`; without one, only `holds` targets and `table` work";
            InputError::new(format!("{} has no game to play", self.study.source.name), mend).into()
        })
    }

    /// The chance of any wrong verdict that the study allows.
    pub fn alpha(&self) -> f64 {
        1.0 - self.study.confidence
    }

    /// Every cell of each of these scenarios, chosen or not; a scenario with no chosen cell is left out.
    pub fn arms(&self, scenarios: &[usize], levers: &Setting) -> Result<Vec<(usize, Vec<Arc<Arm>>)>> {
        let mut stages = Vec::new();
        for &scenario in scenarios {
            let cells = self.study.cells(scenario, &self.choice, levers)?;
            stages.push((
                scenario,
                cells.into_iter().map(|cell| Arc::new(Arm::new(cell, self.study.seed))).collect::<Vec<_>>(),
            ));
        }
        let cells: Vec<_> = stages.iter().flat_map(|(_, arms)| arms).map(|arm| &arm.cell).collect();
        if !cells.is_empty() && !cells.iter().any(|cell| cell.chosen) {
            return Err(self.study.no_cell_chosen(&self.choice, &cells).into());
        }
        stages.retain(|(_, arms)| arms.iter().any(|arm| arm.cell.chosen));
        Ok(stages)
    }

    /// The cells that the command line chose, in every scenario that it chose.
    pub fn chosen_arms(&self, levers: &Setting) -> Result<Vec<Arc<Arm>>> {
        let stages = self.arms(&self.study.chosen_scenarios(&self.choice)?, levers)?;
        Ok(stages.into_iter().flat_map(|(_, arms)| arms).filter(|arm| arm.cell.chosen).collect())
    }

    /// What results look like in the scenario of these cells. It is played once, and is no part of any answer.
    pub fn survey(&self, arms: &[Arc<Arm>]) -> Result<Arc<Survey>> {
        let Some(arm) = arms.iter().find(|arm| arm.cell.chosen) else { return Ok(Arc::default()) };
        if let Some(survey) = self.surveys.borrow().get(&arm.cell.scenario) {
            return Ok(survey.clone());
        }
        let seeds = arm.seeds_at(0..SURVEY_GAMES.div_ceil(arm.orders()) as u64);
        let survey = Arc::new(Survey::of(self.engine()?.results(arm, seeds)?));
        self.surveys.borrow_mut().insert(arm.cell.scenario, survey.clone());
        Ok(survey)
    }

    /// The study's own warnings and the game's.
    pub fn warnings(&self) -> Vec<String> {
        let of_game = self.engine.iter().flat_map(|engine| engine.backend().warnings());
        self.study.warnings.iter().cloned().chain(of_game).collect()
    }
}

//! Plays a [`Game`] in this process.

use std::marker::PhantomData;
use std::ops::ControlFlow;

use fairweight_core::value::{self, Value};
use fairweight_core::{Game, Rng, Trace};
use serde::de::DeserializeOwned;

use super::panics::catch;
use super::{Backend, PlayError, Record, Setup, Worker};
use crate::error::Fault;

pub struct RustGame<G>(PhantomData<fn() -> G>);

impl<G> Default for RustGame<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: Game> Backend for RustGame<G> {
    fn worker(&self) -> Result<Box<dyn Worker>, PlayError> {
        Ok(Box::new(Self::default()))
    }

    fn fingerprint(&self) -> String {
        executable_fingerprint()
    }

    fn parameter_names(&self) -> Option<Vec<String>> {
        parameter_names::<G::Params>()
    }
}

impl<G: Game> RustGame<G> {
    fn prepare(params: &Value) -> Result<G, PlayError> {
        prepare(params, G::new)
    }

    #[inline]
    fn trial(game: &G, seed: u32, record: &mut Record, trace: &mut Trace) -> Result<(), PlayError> {
        record.clear();
        catch(|| record.write(&game.play(&mut Rng::new(seed.into()), trace)))
            .flatten()
            .map_err(|cause| PlayError::fault(seed, cause))
    }
}

impl<G: Game> Worker for RustGame<G> {
    fn play(
        &mut self,
        setup: &Setup,
        seeds: &[u32],
        record: &mut Record,
        done: &mut dyn FnMut(&Record) -> ControlFlow<()>,
    ) -> Result<(), PlayError> {
        let game = setup.prepared(Self::prepare)?;
        let mut trace = Trace::off();
        for &seed in seeds {
            Self::trial(&game, seed, record, &mut trace)?;
            if done(record).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn trace(
        &mut self,
        setup: &Setup,
        seed: u32,
        record: &mut Record,
        events: &mut Vec<Value>,
    ) -> Result<(), PlayError> {
        let mut trace = Trace::on();
        let played = Self::trial(&*setup.prepared(Self::prepare)?, seed, record, &mut trace);
        events.extend(trace.into_lines().iter().map(|line| Value::from(line.as_str())));
        played
    }
}

/// Reads the parameters into the game's own struct, and hands that to its constructor.
pub(super) fn prepare<P: DeserializeOwned, G>(
    params: &Value,
    new: impl FnOnce(P) -> Result<G, fairweight_core::ParamError>,
) -> Result<G, PlayError> {
    let params = serde_path_to_error::deserialize(params.clone()).map_err(|error| {
        let at_top = error.path().iter().next().is_none();
        PlayError::Rejected(if at_top {
            error.inner().to_string()
        } else {
            format!("`{}`: {}", error.path(), error.inner())
        })
    })?;
    catch(|| new(params))
        .map_err(|cause| PlayError::Fault(Fault { cause, ..Fault::default() }))?
        .map_err(|refusal| PlayError::Rejected(refusal.to_string()))
}

pub(super) fn parameter_names<P: DeserializeOwned>() -> Option<Vec<String>> {
    value::field_names::<P>().map(|names| names.iter().map(ToString::to_string).collect())
}

/// A compiled game changes when the program does. Size and time stand in for a hash of many megabytes.
pub(super) fn executable_fingerprint() -> String {
    let metadata = std::env::current_exe().and_then(std::fs::metadata).ok();
    let built = metadata.as_ref().and_then(|file| file.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok());
    format!("{:x}-{:x}", metadata.map_or(0, |file| file.len()), built.map_or(0, |time| time.as_nanos()))
}

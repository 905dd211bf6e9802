//! The games that ship with fairweight.

use fairweight_core::{Game, TurnGame};
use fairweight_games::{StudyFiles, deepfall, expedition, healing};

#[derive(Debug, Clone, Copy)]
pub enum BundledGame {
    Expedition,
    Healing,
    Deepfall,
}

/// Something that can be made of either kind of game.
pub trait FromGame {
    fn of_game<G: Game>() -> Self;

    fn of_turn_game<G: TurnGame>() -> Self;
}

impl BundledGame {
    const ALL: [Self; 3] = [Self::Expedition, Self::Healing, Self::Deepfall];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|game| game.name() == name)
    }

    pub fn names() -> [&'static str; Self::ALL.len()] {
        Self::ALL.map(Self::name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Expedition => "expedition",
            Self::Healing => "healing",
            Self::Deepfall => "deepfall",
        }
    }

    pub fn study(self) -> StudyFiles {
        match self {
            Self::Expedition => expedition::STUDY,
            Self::Healing => healing::STUDY,
            Self::Deepfall => deepfall::STUDY,
        }
    }

    pub fn code<T: FromGame>(self) -> T {
        match self {
            Self::Expedition => T::of_game::<expedition::Expedition>(),
            Self::Healing => T::of_game::<healing::Healing>(),
            Self::Deepfall => T::of_turn_game::<deepfall::Deepfall>(),
        }
    }
}

--!strict
-- Types for your editor. They change nothing when the game runs.

export type Rng = {
	-- A whole number from `low` to `high`, both included.
	int: (self: Rng, low: number, high: number) -> number,
	-- At least 0 and below 1.
	float: (self: Rng) -> number,
	-- True with this probability, from 0 to 1.
	chance: (self: Rng, probability: number) -> boolean,
	-- Rolls dice such as "2d6+3" or "4d6kh3". A whole number comes back as it is.
	roll: (self: Rng, dice: string | number) -> number,
	-- One item, each as likely as another.
	pick: <T>(self: Rng, list: { T }) -> T,
	-- A key, in proportion to its weight: a position for { 3, 1 }, a name for { common = 3, rare = 1 }.
	weighted: <K>(self: Rng, weights: { [K]: number }) -> K,
	-- Shuffles the list in place, and returns it.
	shuffle: <T>(self: Rng, list: { T }) -> { T },
	-- The independent stream of this name. Asking again continues it.
	stream: (self: Rng, name: string) -> Rng,
	-- A new independent generator for one numbered thing, such as rng:fork("day", 3).
	fork: (self: Rng, name: string, number: number) -> Rng,
}

-- Numbers, booleans and text by name, and lists of such rows.
export type Result = { [string]: any }

-- A game that plays itself.
export type Game<Params> = {
	play: (params: Params, rng: Rng) -> Result,
}

-- Returns one of `actions`, and leaves the state as it is.
export type Player<State, Action> = (state: State, actions: { Action }, rng: Rng) -> Action

-- The rules of a turn-based game. Seats count from 1.
export type TurnGame<Params, State, Action> = {
	start: (params: Params, rng: Rng) -> State,
	to_move: (state: State) -> number?,
	actions: (state: State) -> { Action },
	apply: (state: State, action: Action, rng: Rng) -> (),
	scores: (state: State) -> { number },
	redeal: ((state: State, seat: number, rng: Rng) -> ())?,
	result: ((state: State) -> Result)?,
	players: { [string]: Player<State, Action> }?,
}

return {}

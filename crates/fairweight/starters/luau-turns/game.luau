-- Plunder, a card game for two. Each round a treasure is turned up. One player leads a card, the
-- other answers, and the higher card takes the treasure and leads next. The most treasure wins.
--
-- These are only the rules: fairweight brings the players. Put your own rules in their place.

local fairweight = require("./fairweight") -- only types, so that your editor knows `rng`

-- Everything that a move changes lives in the state, which players copy to look ahead.
type State = {
	hands: { { number } },
	stock: { number }, -- the cards that nobody was dealt
	treasures: { number }, -- the last is face up
	gold: { number },
	turn: number,
	led: number?,
}

local function count_to(last: number): { number }
	local numbers = {}
	for number = 1, last do
		numbers[number] = number
	end
	return numbers
end

local function deal(stock: { number }, count: number): { number }
	local hand = {}
	for _ = 1, count do
		table.insert(hand, table.remove(stock) or error("there are too few `cards` for two hands"))
	end
	table.sort(hand)
	return hand
end

local game = {}

function game.start(params, rng: fairweight.Rng): State
	local stock = rng:shuffle(count_to(params.cards))
	return {
		hands = { deal(stock, params.rounds), deal(stock, params.rounds) },
		stock = stock,
		treasures = rng:shuffle(count_to(params.rounds)),
		gold = { params.head_start, 0 },
		turn = 1,
	}
end

-- The seat whose turn it is, or nil when the game is over.
function game.to_move(state: State): number?
	return if #state.treasures > 0 then state.turn else nil
end

-- What that seat may do. An action can be a number, as here, or text, or a table.
function game.actions(state: State): { number }
	return state.hands[state.turn]
end

-- Changes the state in place. A game with dice takes `rng` as a third argument.
function game.apply(state: State, card: number)
	local hand, other = state.hands[state.turn], 3 - state.turn
	table.remove(hand, table.find(hand, card))
	if not state.led then
		state.led, state.turn = card, other
		return
	end
	local winner = if card > state.led then state.turn else other
	local treasure = table.remove(state.treasures) :: number
	state.gold[winner] += treasure
	state.led, state.turn = nil, winner
	print("seat", winner, "takes a treasure worth", treasure) -- `fairweight trace` shows what you print
end

-- One number a seat. The highest wins.
function game.scores(state: State): { number }
	return state.gold
end

-- Redraws what `seat` cannot see, so that no player peeks when it looks ahead.
function game.redeal(state: State, seat: number, rng: fairweight.Rng)
	local theirs = state.hands[3 - seat]
	table.move(theirs, 1, #theirs, #state.stock + 1, state.stock)
	state.hands[3 - seat] = deal(rng:shuffle(state.stock), #theirs)

	local face_up = table.remove(state.treasures) :: number
	table.insert(rng:shuffle(state.treasures), face_up)
end

-- Your own fields, beside the `turns`, `tie` and `seats` that every turn-based game gets.
function game.result(state: State)
	return { margin = math.abs(state.gold[1] - state.gold[2]) }
end

-- Your own players, beside `random`, `greedy` and `mcts(N)`.
game.players = {
	-- Wins as cheaply as it can, and otherwise throws its lowest card.
	Thrifty = function(state: State, cards: { number }): number
		for _, card in cards do
			if state.led and card > state.led then
				return card
			end
		end
		return cards[1]
	end,
}

return game

-- One seat names a suit. It is right if that is the suit of a hidden card, or of one that is drawn afterwards.

local SUITS = { "clubs", "diamonds", "hearts", "spades" }

return {
	start = function(params, rng)
		return { hidden = if params.dealt == "before" then rng:pick(SUITS) else nil }
	end,
	to_move = function(state)
		return if state.right == nil then 1 else nil
	end,
	actions = function()
		return SUITS
	end,
	apply = function(state, suit)
		state.right = suit == (state.hidden or SUITS[math.random(4)])
	end,
	scores = function(state)
		return { if state.right then 1 else 0 }
	end,
	redeal = function(state, _, rng)
		state.hidden = state.hidden and rng:pick(SUITS)
	end,
}

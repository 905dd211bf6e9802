-- The pass line, and a gambler who bets one chip at a time until ruined or rich.

local function wins_at_craps(rng)
	local point = rng:roll("2d6")
	if table.find({ 7, 11, 2, 3, 12 }, point) then
		return point == 7 or point == 11
	end
	local roll
	repeat
		roll = rng:int(1, 6) + math.random(6)
	until roll == point or roll == 7
	return roll == point
end

return {
	play = function(params, rng)
		while params.chips > 0 and params.chips < params.goal do
			params.chips += if rng:chance(params.luck) then 1 else -1
		end
		return { won = wins_at_craps(rng), rich = params.chips > 0 }
	end,
}

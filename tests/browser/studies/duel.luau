return {
	play = function(params, rng)
		return { won = rng:chance(params.level / (params.level + params.monster)) }
	end,
}

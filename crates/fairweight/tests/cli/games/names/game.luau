return {
	play = function(params, rng)
		print("</script><b>\27[31m🐉", params.hero)
		if params.luck > 1 then
			error("</script><b>\27[31m🐉 is too lucky")
		end
		local won = rng:chance(params.luck)
		return { won = won, outcome = if won then "=1+1" else "a|b </script><b>\27[31m🐉" }
	end,
}

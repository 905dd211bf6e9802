-- The game of combat.py, in Luau.

local function play(params, rng)
	local hp, kills, rolls = params.hp, 0, 0
	for _ = 1, params.monsters do
		local monster_hp = params.monster_hp
		while monster_hp > 0 and hp > 0 do
			rolls += 1
			if rng:int(1, 20) >= params.monster_armor then
				rolls += 1
				monster_hp -= rng:int(1, 8) + 2
			end
			if monster_hp > 0 then
				rolls += 1
				if rng:int(1, 20) >= params.armor then
					rolls += 1
					hp -= rng:int(1, 6)
				end
			end
		end
		if hp <= 0 then
			break
		end
		kills += 1
	end
	return { won = hp > 0, kills = kills, rolls = rolls }
end

return { play = play }

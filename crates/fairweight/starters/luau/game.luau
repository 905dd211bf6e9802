-- A hero fights a dragon until one of them falls. Put your own game in `play`.

local fairweight = require("./fairweight") -- only types, so that your editor knows `rng`

-- One trial. `params` comes from balance.toml. Draw every random number from `rng`.
local function play(params, rng: fairweight.Rng)
	local weapon = params.weapons[params.weapon] -- `weapon` comes from the study's [matrix]
	local hp, potions, dragon_hp = params.hero.hp, params.hero.potions, params.dragon.hp
	local rounds = 0

	-- One stream of random numbers for each side: a change to the hero then leaves the dragon's
	-- luck as it was, and `fairweight compare` sees small effects in few trials.
	local hero, dragon = rng:stream("hero"), rng:stream("dragon")

	while hp > 0 and dragon_hp > 0 do
		rounds += 1

		if hp <= params.hero.drinks_at and potions > 0 then
			potions -= 1
			hp = math.min(params.hero.hp, hp + hero:roll(params.potion))
			print("the hero drinks a potion") -- `fairweight trace` shows what you print
		elseif hero:int(1, 20) + weapon.to_hit >= params.dragon.armor then
			dragon_hp -= hero:roll(weapon.damage)
		end

		if dragon_hp > 0 then
			local attack = dragon:weighted(params.dragon.favours)
			hp -= dragon:roll(params.dragon.attacks[attack])
			print("round", rounds, "ends with a", attack, { hero = hp, dragon = dragon_hp })
		end
	end

	-- Numbers, booleans and text. The study's measures read them by name.
	return { won = hp > 0, rounds = rounds, potions_left = potions }
end

return { play = play }

local LINES = { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 }, { 1, 4, 7 }, { 2, 5, 8 }, { 3, 6, 9 }, { 1, 5, 9 }, { 3, 5, 7 } }

local game = {}

function game.start()
	return { board = table.create(9, 0), marks = 0, winner = 0 }
end

function game.to_move(state)
	return if state.winner == 0 and state.marks < 9 then state.marks % 2 + 1 else nil
end

function game.actions(state)
	local free = {}
	for square, mark in state.board do
		if mark == 0 then
			table.insert(free, square)
		end
	end
	return free
end

function game.apply(state, square)
	local board, seat = state.board, game.to_move(state)
	board[square] = seat
	state.marks += 1
	for _, line in LINES do
		if board[line[1]] == seat and board[line[2]] == seat and board[line[3]] == seat then
			state.winner = seat
		end
	end
end

function game.scores(state)
	return { if state.winner == 1 then 1 else 0, if state.winner == 2 then 1 else 0 }
end

function game.redeal() end

function game.result(state)
	return { winner = state.winner }
end

game.players = {
	Centre = function()
		return 5
	end,
}

return game

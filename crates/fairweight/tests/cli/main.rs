//! Drives the real program, as a user would. One binary, so that it is linked once.

mod calibration;
mod checking;
mod daily_loop;
mod deepfall;
mod diagnosis;
mod dice;
mod doctor;
mod expedition;
mod formats;
mod golden_traces;
mod healing;
mod history;
mod history_file;
mod luau;
mod luau_turns;
mod program_faults;
mod programs;
mod rust_games;
mod slips;
mod spreadsheets;
mod starters;
mod support;
mod table;
mod toy;
mod turn_toys;
mod turns;

// A player opens packs of cards until the set is complete. Put your own game in `play`, and keep the rest.

import { createInterface } from "node:readline";

// One trial. Its result must depend on nothing but `params` and `seed`, so never call Math.random.
function play(params, seed, trace) {
  // One stream of random numbers for each part of the game: a change to the odds of a rare then
  // leaves the order of the commons as it was, and `fairweight compare` sees small effects in few trials.
  const rarity = stream(seed, "rarity");
  const draws = { common: stream(seed, "common"), rare: stream(seed, "rare") };

  const size = { common: params.commons, rare: params.rares };
  const owned = { common: new Set(), rare: new Set() };
  let [packs, dust, drought, longestDrought] = [0, 0, 0, 0];

  while (owned.common.size < size.common || owned.rare.size < size.rare) {
    packs += 1;
    drought += 1;
    for (let slot = 1; slot <= params.pack_size; slot++) {
      const pity = slot === params.pack_size && drought >= params.pity;
      const kind = rarity.float() < params.rare_chance || pity ? "rare" : "common";
      const card = draws[kind].int(1, size[kind]);
      if (kind === "rare") drought = 0;
      if (owned[kind].has(card)) dust += 1;
      owned[kind].add(card);
    }
    longestDrought = Math.max(longestDrought, drought);

    // Duplicates turn to dust, which buys the first missing card, rares first.
    if (dust >= params.craft_cost) {
      const kind = owned.rare.size < size.rare ? "rare" : "common";
      let card = 1;
      while (owned[kind].has(card)) card += 1;
      if (card <= size[kind]) owned[kind].add(card);
      dust -= params.craft_cost;
    }
    // `trace` is a list only while `fairweight trace` replays this trial.
    trace?.push(`pack ${packs}: ${owned.common.size} commons, ${owned.rare.size} rares, ${dust} dust`);
  }

  // Numbers, booleans and text. The study's measures read them by name.
  return { packs, longest_drought: longestDrought };
}

// The random numbers of this name for this seed: the sfc32 generator, keyed by an FNV-1a hash of the name.
function stream(seed, name) {
  let [a, b, c, count] = [0, seed, 0x811c9dc5, 1];
  for (const letter of name) c = Math.imul(c ^ letter.codePointAt(0), 0x01000193);
  const float = () => {
    const next = (a + b + count++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + next) | 0;
    return (next >>> 0) / 2 ** 32;
  };
  for (let i = 0; i < 15; i++) float(); // so that neighbouring seeds share nothing
  return { float, int: (low, high) => low + Math.floor(float() * (high - low + 1)) };
}

// JSON.stringify would write NaN as null, which means "leave this trial out".
function finite(key, value) {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${key} is ${value}`);
  return value;
}

// Reads one request a line, and writes one reply a seed. Anything else that you print is a log.
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const replies = request.seeds.map((seed) => {
    const trace = request.trace ? [] : undefined;
    return JSON.stringify({ seed, result: play(request.params, seed, trace), trace }, finite);
  });
  console.log(replies.join("\n"));
}

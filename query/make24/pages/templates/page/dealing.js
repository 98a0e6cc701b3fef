// Which puzzle comes next. Puzzles are in pools: by level, by their large tiles, or all in one.
import { game, isPlayable, puzzleWithId } from "./game.js";
import { progress, remember } from "./progress.js";

export function poolOf({ cards, level }) {
  if (!game.large_tiles.length) return level;
  return `${cards.filter((card) => game.large_tiles.includes(card)).length}`;
}

/** The ids of the puzzles in each pool. */
export const pools = new Map();
for (const id of Object.keys(game.puzzles)) {
  const puzzle = puzzleWithId(id);
  if (!isPlayable(puzzle)) continue;
  if (!pools.has(poolOf(puzzle))) pools.set(poolOf(puzzle), []);
  pools.get(poolOf(puzzle)).push(id);
}

export const canPlay = pools.size > 0;

/** The pools that a player can choose between, in order. */
export const choices = game.large_tiles.length
  ? [...pools.keys()].sort((a, b) => a - b)
  : game.levels.filter((level) => pools.has(level));

/** The pool of the last visit. Else the easiest, or the usual choice of one large tile. */
export function firstPool() {
  return [progress().level, "1"].find((pool) => choices.includes(pool)) ?? choices[0];
}

/** The puzzle that the last visit left unsolved, if it is of this pool. */
export function unfinishedPuzzle(pool) {
  const { current, solved } = progress();
  const isLeft = pools.get(pool).includes(current) && !solved.includes(current);
  return isLeft ? puzzleWithId(current) : null;
}

/** No puzzle comes `again` until its whole pool has been dealt. */
export function nextPuzzle(pool, lastId) {
  const ids = pools.get(pool);
  const seen = new Set(progress().seen);
  let fresh = ids.filter((id) => !seen.has(id));
  const again = fresh.length === 0;
  if (again) {
    for (const id of ids) seen.delete(id);
    remember({ seen: [...seen] });
    fresh = ids.filter((id) => ids.length === 1 || id !== lastId);
  }
  return { puzzle: puzzleWithId(fresh[Math.floor(Math.random() * fresh.length)]), again };
}

export function scoreIn(pool) {
  const solved = new Set(progress().solved);
  const ids = pools.get(pool);
  return { value: ids.filter((id) => solved.has(id)).length, max: ids.length };
}

// The puzzles that a player has been dealt and has solved. All tabs share this.
import { game } from "./game.js";

let kept = { seen: [], solved: [] };
// A browser may refuse storage. The game then goes on, and forgets when the page closes.
let isRefused = false;

/** It is read afresh each time, as another tab may have changed it. */
export function progress() {
  try {
    const stored = isRefused ? null : JSON.parse(localStorage.getItem(game.storage_key));
    if (Array.isArray(stored?.seen) && Array.isArray(stored.solved)) kept = stored;
  } catch {}
  return kept;
}

export function remember(changes) {
  kept = { ...progress(), ...changes };
  try {
    localStorage.setItem(game.storage_key, JSON.stringify(kept));
  } catch {
    isRefused = true;
  }
}

/** Add a puzzle to the list of those `seen` or `solved`. */
export function rememberAs(list, id) {
  remember({ [list]: [...new Set([...progress()[list], id])] });
}

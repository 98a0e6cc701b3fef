// Play by keyboard. Each key presses one of the buttons on the screen.
import { game, playableOps, rules } from "./game.js";
import { $, LETTERS } from "./show.js";

const TYPING_PAUSE = 600;
const SHORTCUTS = {
  u: "#undo",
  backspace: "#undo",
  h: "#hint",
  s: "#show",
  n: "#next",
  escape: "#tiles [aria-pressed=true]",
};
const ARROWS = { arrowleft: -1, arrowright: 1 };

/** The start of a tile's number, such as "8/" of 8/3. */
let typed = "";
let pause;
let isAfterNumber = false;

const liveTiles = () => [...$("#tiles").children].filter((tile) => !tile.disabled);
const chosenTile = () => $("#tiles [aria-pressed=true]");
const hasOperator = () => Boolean($("#operators [aria-pressed=true]"));
const pickableTiles = () => liveTiles().filter((tile) => !hasOperator() || tile !== chosenTile());

function forgetTyped() {
  clearTimeout(pause);
  typed = "";
}

/** The tiles that match a selector, or all of them if none does. */
function preferring(selector, tiles) {
  const matches = tiles.filter((tile) => tile.matches(selector));
  return matches.length ? matches : tiles;
}

/** Of equal tiles, the next that suits the move and any hint. It says whether there is any. */
function pressTile(value) {
  const equal = pickableTiles().filter((tile) => tile.value === value);
  const isTypedAgain = equal.includes(chosenTile());
  const allowed = preferring(":not([data-refused])", equal);
  const tiles = isTypedAgain ? equal : preferring("[data-hinted]", allowed);
  const placeOf = (tile) => liveTiles().indexOf(tile);
  const tile = tiles.find((each) => placeOf(each) > placeOf(chosenTile())) ?? tiles[0];
  if (tile !== chosenTile()) tile?.click();
  return Boolean(tile);
}

const operatorFor = (key) => playableOps.find((op) => rules.operators[op].keys.includes(key));
const pressOperator = (key) => $(`#operators [value="${operatorFor(key)}"]`)?.click();

/** Press the tile that was typed. If there is none, its "/" or "-" was an operator after all. */
function finishTyped() {
  const text = typed;
  forgetTyped();
  if (!text || pressTile(text)) return;
  const at = text.includes("/") ? text.indexOf("/") : text.indexOf("-");
  if (at < 0 || (at > 0 && !pressTile(text.slice(0, at)))) return;
  pressOperator(text[at]);
  for (const digit of text.slice(at + 1)) typeKey(digit);
}

/** Take a key as a part of a tile's number, if it can be one. */
function extendsTyped(key) {
  const text = typed + key;
  const tiles = pickableTiles().filter((tile) => tile.value.startsWith(text));
  const subtracts = text === "-" && chosenTile() && !hasOperator();
  if (tiles.length === 0 || subtracts) return false;
  clearTimeout(pause);
  typed = text;
  // After a 1, wait only if a 12 or the like is on the table.
  if (tiles.every((tile) => tile.value === text)) finishTyped();
  else if (tiles.some((tile) => tile.value === text)) pause = setTimeout(finishTyped, TYPING_PAUSE);
  return true;
}

/** It says whether the key was a part of a number. */
function typeKey(key) {
  while (!extendsTyped(key)) {
    if (!typed) return false;
    finishTyped();
  }
  return true;
}

function moveFocus(by) {
  const tiles = liveTiles();
  const from = [document.activeElement, chosenTile()].find((tile) => tiles.includes(tile));
  const start = by > 0 ? 0 : -1;
  tiles.at(from ? (tiles.indexOf(from) + by) % tiles.length : start).focus();
}

/** Do what a key that is no part of a number stands for, and say whether there is such a thing. */
function pressFor(key) {
  const card = Object.keys(LETTERS).find((each) => LETTERS[each] === key.toUpperCase());
  if (operatorFor(key)) pressOperator(key);
  else if (Object.hasOwn(SHORTCUTS, key)) $(SHORTCUTS[key])?.click();
  else if (Object.hasOwn(ARROWS, key)) moveFocus(ARROWS[key]);
  else if (card && game.playing_cards) pressTile(card);
  else return false;
  return true;
}

function onKey(event) {
  if ($("#play").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase().replace("−", "-");
  if (key === "shift") return;
  // The number may have ended by itself, and Enter must not then press the button in focus.
  const endsNumber = isAfterNumber && (key === "enter" || key === " ");
  isAfterNumber = !endsNumber && typeKey(key);
  if (endsNumber) while (typed) finishTyped();
  if (endsNumber || isAfterNumber || pressFor(key)) event.preventDefault();
}

export function startKeys() {
  document.addEventListener("keydown", onKey);
  document.addEventListener("click", forgetTyped, { capture: true });
}

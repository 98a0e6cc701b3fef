// The tiles on the table, and the moves that the rules allow.
import { ARITHMETIC, Fraction, isFault, isNumeral, limitFor, numeralValue } from "./arithmetic.js";
import {
  bracketed,
  combined,
  isNatural,
  numeralStep,
  numeralText,
  playableOps,
  rules,
} from "./game.js";

export const tileOf = (card) => ({
  value: card,
  text: bracketed(card),
  numeral: isNatural(card) ? card : undefined,
});

/** A position has a place for each card. It holds a tile, or null once that is used up. */
export const dealt = (cards) => ({ tiles: cards.map(tileOf), limit: limitFor(cards, playableOps) });

/** A different place for each of some tiles, in their order if the game has one. */
export function placesOf(position, wanted) {
  const places = [];
  const isFree = (place) => places.every((used) => (rules.ordered ? used < place : used !== place));
  for (const { value, numeral } of wanted) {
    const isAlike = (tile) => tile?.value === value && tile.numeral === numeral;
    places.push(position.tiles.findIndex((tile, place) => isAlike(tile) && isFree(place)));
  }
  return places;
}

/** The tiles that would win if they were worth the target. */
export function resultsOf(position) {
  const tiles = position.tiles.filter(Boolean);
  return rules.subsets || tiles.length === 1 ? tiles : [];
}

function orderFault({ tiles }, places) {
  const [first, last] = [places[0], places.at(-1)];
  if (first > last) return "left_one_first";
  const skips = tiles.slice(first + 1, last).some(Boolean);
  return skips && !rules.subsets ? "not_neighbours" : null;
}

function numeralFault(op, tiles, numeral) {
  const cause = op === "join" ? "join" : "point";
  if (tiles.some((tile) => tile.value.startsWith("-") && !tile.precedence)) return "negative_card";
  if (tiles.some((tile) => !tile.numeral)) return `only_cards_${cause}`;
  if (isNumeral(numeral)) return null;
  if (numeral.split(".").length > 2) return "second_point";
  if (/~./.test(numeral)) return "recurs_already";
  return op === "recur" ? "point_first" : "leading_zero";
}

function madeNumeral(op, tiles) {
  const texts = tiles.map((tile) => tile.numeral);
  const numeral = { join: texts.join(""), dot: `.${texts[0]}`, recur: `${texts[0]}~` }[op];
  const fault = numeralFault(op, tiles, numeral);
  if (fault) return fault;
  const value = `${numeralValue(numeral)}`;
  const step = numeralStep(texts, numeral, value);
  return { step, tile: { value, text: numeralText(numeral), numeral } };
}

function madeStep(op, tiles, limit) {
  // It may stand on the table only on the way to a whole one, as .9 does before it recurs.
  const isPartNumeral = (tile) => tile.numeral && !isNatural(tile.value);
  if (rules.whole && tiles.some(isPartNumeral)) return "numeral_not_whole";
  const operands = tiles.map((tile) => tile.value);
  const result = ARITHMETIC[op].apply(...operands.map(Fraction.of));
  if (isFault(result)) return result;
  if (result.height > limit) return "too_large";
  if (rules.whole && !result.isInteger) return "not_whole";
  if (rules.whole && result.top < 0n) return "below_zero";
  const value = `${result}`;
  return { step: { op, operands, value }, tile: { value, ...combined(op, tiles) } };
}

/** Apply an operator to the tiles in some places. A `fault` names the rule that forbids it. */
export function move(position, op, chosen) {
  const mayTurn = rules.ordered && rules.operators[op].commutes;
  const places = mayTurn ? [...chosen].sort((a, b) => a - b) : chosen;
  const fault = rules.ordered && orderFault(position, places);
  if (fault) return { fault };
  const taken = places.map((place) => position.tiles[place]);
  const made = op in ARITHMETIC ? madeStep(op, taken, position.limit) : madeNumeral(op, taken);
  if (isFault(made)) return { fault: made };
  // In order, the cards that a step passes over are lost.
  const isPassed = (place) => rules.ordered && place > places[0] && place < places.at(-1);
  const tiles = position.tiles.map((tile, place) =>
    places.includes(place) || isPassed(place) ? null : tile,
  );
  tiles[chosen.at(-1)] = made.tile;
  return { step: made.step, after: { ...position, tiles } };
}

/** Whether one tile is left, and no operator can change it. */
export function isFinished(position) {
  const place = position.tiles.findIndex(Boolean);
  const changes = (op) => rules.operators[op].unary && !move(position, op, [place]).fault;
  return position.tiles.filter(Boolean).length === 1 && !playableOps.some(changes);
}

export function distance(number, target) {
  const difference = BigInt(number) - BigInt(target);
  return difference < 0n ? -difference : difference;
}

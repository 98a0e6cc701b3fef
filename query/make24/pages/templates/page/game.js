// The game that this page holds, and its puzzles. A number is exact, and kept as text: "-8/3".
import { isKnownOp } from "./arithmetic.js";

export const game = JSON.parse(document.getElementById("game").textContent);
export const { rules } = game;

/** Those that a player gets. Any other can only be read about, in a stored solution. */
export const playableOps = Object.keys(rules.operators).filter(isKnownOp);

export const longestCard = Math.max(...game.card_range.map((card) => card.length));

export const isNatural = (number) => /^\d+$/.test(number);

export const numberText = (number) => number.replace("-", "−");

export const bracketed = (number) => (isNatural(number) ? number : `(${numberText(number)})`);

/** A numeral as at school, with a dot over a digit that recurs. */
export const numeralText = (numeral) => numeral.replace("~", "\u0307");

export const written = (op, [...texts]) =>
  rules.operators[op].pattern.replace(/{}/g, () => texts.shift());

/** The text of a step on some parts, with only the brackets that it needs. */
export function combined(op, parts) {
  const { precedence, loosest } = rules.operators[op];
  const texts = parts.map((part, at) =>
    part.precedence < loosest[at] ? `(${part.text})` : part.text,
  );
  return { text: written(op, texts), precedence };
}

/** A numeral with a point is given by its text, as its cards do not say where the point is. */
export function numeralStep(cards, numeral, value) {
  if (numeral.includes(".")) return { op: "dot", operands: [numeralText(numeral)], value };
  return { op: "join", operands: cards, value };
}

function idOf(cards, target) {
  const hand = rules.ordered ? cards : [...cards].sort((a, b) => Number(BigInt(a) - BigInt(b)));
  return `${hand.join(" ")}=${target}`;
}

/** The puzzle of these cards and this target, if the page holds it. */
export function storedPuzzle(cards, target) {
  const id = idOf(cards, target);
  return Object.hasOwn(game.puzzles, id) ? puzzleWithId(id) : null;
}

const SIGNS = { "-": "−", "*": "×", "/": "÷" };

/** To keep the page small, a solution is stored with plain signs and no spaces. */
const spaced = (text) =>
  text.replace(/([^(])([-+*/^])/g, "$1 $2 ").replace(/[-*/]/g, (sign) => SIGNS[sign]);

export function puzzleWithId(id) {
  const [hand, target] = id.split("=");
  const [listed, working, hint, level, difficulty, count] = game.puzzles[id];
  const solutions = listed?.split(",") ?? [];
  const steps = (working ? working.split(",") : []).map((text) => {
    const [op, value, ...operands] = text.split(" ");
    return { op, operands, value };
  });
  return {
    id,
    cards: hand.split(" "),
    target,
    // Dealing reads every puzzle when the page opens, and needs none of this text.
    get solutions() {
      return solutions.map(spaced);
    },
    count: game.all_solutions ? (count ?? solutions.length) : undefined,
    steps,
    hint: steps[hint],
    level: game.levels[level],
    difficulty,
  };
}

function partOf({ value, op, operands, numeral }) {
  if (!op) return { text: bracketed(value) };
  return numeral ? { text: numeralText(numeral) } : combined(op, operands.map(partOf));
}

/** The parts of a way that are not tiles, in the order in which a player makes them. */
const movesIn = (way) => (way.op ? [...way.operands.flatMap(movesIn), way] : []);

export function stepOf({ value, op, operands, numeral }) {
  const numbers = operands.map((each) => each.value);
  return numeral ? numeralStep(numbers, numeral, value) : { op, operands: numbers, value };
}

/** A move of a way that takes only tiles. It is padding, like × 1, only if all such moves are. */
export function firstMove(way) {
  const onTiles = movesIn(way).filter((move) => move.operands.every((each) => !each.op));
  const isPadding = ({ value, operands }) =>
    value === "0" || value === "1" || operands.some((each) => each.value === value);
  return onTiles.find((move) => !isPadding(move)) ?? onTiles[0];
}

/** The puzzle that a way from the search solves. */
export function foundPuzzle(cards, way) {
  return {
    id: idOf(cards, way.value),
    cards,
    target: way.value,
    solutions: [partOf(way).text],
    steps: movesIn(way).map(stepOf),
    hint: way.op && stepOf(firstMove(way)),
  };
}

/** Whether it has steps, all of which a player can make. */
export const isPlayable = ({ steps }) =>
  steps.length > 0 && steps.every((step) => isKnownOp(step.op));

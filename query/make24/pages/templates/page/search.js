// The page's exact search, which runs in a worker: the twin of game/search.py.
//
// A tile is a number on the table: { value }, and its `numeral` while it is still cards as dealt.
// A way is how a value is made: { value, cost }, with an `op` and `operands` unless it is a tile.
import {
  ANY,
  ARITHMETIC,
  Fraction,
  isFault,
  isKnownOp,
  isNumeral,
  numeralValue,
} from "./arithmetic.js";

// Effort is counted in steps tried, not in seconds, so that every device gives the same answer.
const MOST_EFFORT = 8_000_000;
const EFFORT_TO_SIMPLIFY = 500_000;
const EFFORT_TO_REMEMBER = 8;
const CLOSE_BY = 10n;

class GaveUp extends Error {}

class Effort {
  left = MOST_EFFORT;

  spend(steps = 1) {
    this.left -= steps;
    if (this.left < 0) throw new GaveUp();
  }
}

/** Each way to take `count` of the items, with those that are left. Both keep their order. */
function* picks(items, count) {
  if (count === 0) yield [[], items];
  else if (count <= items.length) {
    const [first, ...others] = items;
    for (const [taken, left] of picks(others, count - 1)) yield [[first, ...taken], left];
    for (const [taken, left] of picks(others, count)) yield [taken, [first, ...left]];
  }
}

function* orderings(items) {
  if (items.length === 0) yield [];
  for (const [[first], others] of picks(items, 1)) {
    for (const rest of orderings(others)) yield [first, ...rest];
  }
}

/** A search that keeps to some of the operators, and perhaps to whole or positive steps. */
class Layer {
  hands = new Map();

  constructor(question, effort, { ops, fractions, negatives }) {
    Object.assign(this, { rules: question.rules, limit: BigInt(question.limit), effort });
    Object.assign(this, { ops, fractions, negatives });
    const steps = ops.filter((op) => op in ARITHMETIC);
    this.unary = steps.filter((op) => this.rules.operators[op].unary);
    this.binary = steps.filter((op) => !this.rules.operators[op].unary);
    this.tableSize = ops.some((op) => this.costOf(op)) ? 3 : 4;
  }

  costOf(op) {
    return this.rules.operators[op]?.cost ?? 0;
  }

  allows(value) {
    if (isFault(value) || value.height > this.limit) return false;
    return (this.fractions || value.isInteger) && (this.negatives || value.top >= 0n);
  }

  /** What is known of some tiles. Equal tiles share it. */
  hand(tiles) {
    const key = tiles.map((tile) => tile.numeral ?? `=${tile.value}`).join();
    if (!this.hands.has(key)) this.hands.set(key, { tiles, failed: new Map() });
    return this.hands.get(key);
  }

  /** The hands of `count` tiles that a solution may use. */
  handsOf(tiles, count) {
    return new Set(Array.from(picks(tiles, count), ([taken]) => this.hand(taken)));
  }

  /** Each last step: its operator, its smaller side, which is the `known` one, and the `rest`. */
  *cuts({ tiles }) {
    for (let count = 1; 2 * count <= tiles.length; count++) {
      for (const [small, large, places] of this.splits(tiles, count)) {
        const [known, rest] = [this.hand(small), this.hand(large)];
        for (const op of this.binary) {
          const needed = this.rules.operators[op].commutes ? places.slice(0, 1) : places;
          for (const knownFirst of needed) yield { op, known, rest, knownFirst };
        }
      }
    }
  }

  *splits(tiles, count) {
    if (this.rules.ordered) {
      yield [tiles.slice(-count), tiles.slice(0, -count), [false]];
      if (2 * count < tiles.length) yield [tiles.slice(0, count), tiles.slice(count), [true]];
      return;
    }
    const seen = new Set();
    for (const [small, large] of picks(tiles, count)) {
      if (!seen.has(this.hand(small))) yield [small, large, [false, true]];
      seen.add(this.hand(small)).add(this.hand(large));
    }
  }

  cutsOf(hand) {
    hand.cuts ??= [...this.cuts(hand)];
    return hand.cuts;
  }

  step(op, ...operands) {
    this.effort.spend();
    const [first, second] = operands;
    const value = ARITHMETIC[op].apply(first.value, second?.value);
    if (!this.allows(value)) return null;
    return { value, op, operands, cost: this.costOf(op) + first.cost + (second?.cost ?? 0) };
  }

  stepAt({ op, knownFirst }, known, other) {
    return knownFirst ? this.step(op, known, other) : this.step(op, other, known);
  }

  /** The single numbers that use all of a hand: one tile, or a numeral. */
  numbers(hand) {
    if (hand.numbers) return hand.numbers;
    const { tiles } = hand;
    const numbers = new Map();
    const leaves = tiles.map((tile) => ({ ...tile, value: Fraction.of(tile.value), cost: 0 }));
    const [{ value, numeral }] = leaves;
    const isBarred = this.rules.whole && numeral && !value.isInteger;
    if (tiles.length === 1 && !isBarred) this.keep(numbers, leaves[0]);
    if (tiles.every((tile) => tile.numeral) && (tiles.length === 1 || this.ops.includes("join"))) {
      for (const operands of this.rules.ordered ? [leaves] : orderings(leaves)) {
        for (const way of this.numerals(operands)) this.keep(numbers, way);
      }
    }
    hand.numbers = numbers;
    return numbers;
  }

  *numerals(operands) {
    const texts = operands.map((each) => each.numeral);
    const joining = operands.length > 1 ? this.costOf("join") : 0;
    const spellings = operands.length > 1 ? [["join", texts.join("")]] : [];
    for (const at of this.ops.includes("dot") ? texts.keys() : []) {
      const pointed = [...texts.slice(0, at), ".", ...texts.slice(at)].join("");
      spellings.push(["dot", pointed], ["recur", `${pointed}~`]);
    }
    spellings.push(["recur", `${texts.join("")}~`]);
    for (const [op, numeral] of spellings) {
      this.effort.spend();
      const value = this.ops.includes(op) && isNumeral(numeral) && numeralValue(numeral);
      const cost = joining + (op === "join" ? 0 : this.costOf(op));
      if (value && this.allows(value)) yield { value, op, operands, numeral, cost };
    }
  }

  /** Keep a way if it is the first or the cheapest to its value, and say whether it was. */
  keep(table, way) {
    const { key } = way.value;
    if (table.get(key)?.cost <= way.cost) return false;
    this.effort.spend(EFFORT_TO_REMEMBER);
    table.set(key, way);
    return true;
  }

  /** Forward: the ways to every value of a hand whose last step is not a unary one. */
  *lastSteps(hand) {
    yield* this.numbers(hand).values();
    for (const cut of this.cutsOf(hand)) {
      const knowns = [...this.ways(cut.known)];
      for (const other of this.ways(cut.rest)) {
        for (const known of knowns) {
          const way = this.stepAt(cut, known, other);
          if (way) yield way;
        }
      }
    }
  }

  /** All that unary operators make of a way. */
  *stacked(way) {
    for (const op of this.unary) {
      const next = op === "neg" && way.op === "neg" ? null : this.step(op, way);
      if (!next || next.value.equals(way.value)) continue;
      yield next;
      yield* this.stacked(next);
    }
  }

  /** The cheapest way to each value of a small hand. */
  table(hand) {
    if (hand.table) return hand.table;
    const table = new Map();
    for (const way of this.lastSteps(hand)) {
      if (this.keep(table, way)) for (const each of this.stacked(way)) this.keep(table, each);
    }
    hand.table = table;
    return table;
  }

  /** A way to every value of a hand. Those of a large hand are not kept, so they may repeat. */
  *ways(hand) {
    if (hand.tiles.length <= this.tableSize) return yield* this.table(hand).values();
    for (const way of this.lastSteps(hand)) {
      yield way;
      if (this.unary.length) yield* this.stacked(way);
    }
  }

  /** Backward: a way to a goal that costs no more than `budget`. */
  find(hand, goal, budget, outerOp) {
    if (budget < 0) return null;
    if (hand.tiles.length <= this.tableSize) {
      const way = this.table(hand).get(goal.key);
      return way?.cost <= budget ? way : null;
    }
    const direct = this.findLastStep(hand, goal, budget);
    if (direct) return direct;
    for (const op of this.unary) {
      for (const inner of op === "neg" && outerOp === "neg" ? [] : ARITHMETIC[op].undo(goal)) {
        if (!this.allows(inner) || inner.equals(goal)) continue;
        const operand = this.find(hand, inner, budget - this.costOf(op), op);
        const way = operand && this.step(op, operand);
        if (way?.value.equals(goal)) return way;
      }
    }
    return null;
  }

  findLastStep(hand, goal, budget) {
    if (hand.failed.get(goal.key) >= budget) return null;
    const numeral = this.numbers(hand).get(goal.key);
    if (numeral?.cost <= budget) return numeral;
    for (const cut of this.cutsOf(hand)) {
      for (const known of this.ways(cut.known)) {
        const left = budget - known.cost - this.costOf(cut.op);
        for (const other of left < 0 ? [] : this.partners(cut, known, goal, left)) {
          const way = this.stepAt(cut, known, other);
          if (way?.value.equals(goal) && way.cost <= budget) return way;
        }
      }
    }
    this.effort.spend(EFFORT_TO_REMEMBER);
    hand.failed.set(goal.key, budget);
    return null;
  }

  /** The ways of the rest of a hand that may reach a goal with a known operand. */
  partners({ op, knownFirst, rest }, known, goal, budget) {
    this.effort.spend();
    const needs = ARITHMETIC[op].undo(goal, known.value, knownFirst, this.limit);
    if (needs[0] === ANY) return this.ways(rest);
    // A tile is no step, so it need not be a value that a step could have.
    const possible = needs.filter((need) => rest.tiles.length === 1 || this.allows(need));
    return possible.map((need) => this.find(rest, need, budget)).filter(Boolean);
  }
}

/** One question: can these `tiles` make this `target`, under these `rules`? */
class Search {
  effort = new Effort();

  constructor(question) {
    const { tiles, rules } = question;
    const ops = Object.keys(rules.operators).filter(isKnownOp);
    const largerFirst = (a, b) => parseFloat(b.value) - parseFloat(a.value);
    this.tiles = rules.ordered ? tiles : [...tiles].sort(largerFirst);
    const counts = tiles.map((_, place) => place + 1);
    this.counts = rules.subsets ? counts : [tiles.length];
    // The narrow layers give the simpler solutions, and are quick. The last one lacks nothing.
    const choices = rules.whole ? [false] : [false, true];
    const tiers = [0, 1, Infinity].map((most) =>
      ops.filter((op) => rules.operators[op].cost <= most),
    );
    this.stages = tiers
      .filter((tier, at) => tier.length !== tiers[at - 1]?.length)
      .flatMap((tier) => choices.map((fractions) => ({ ops: tier, fractions })))
      .map((stage) =>
        choices.map((negatives) => new Layer(question, this.effort, { ...stage, negatives })),
      );
    this.widest = this.stages.at(-1).at(-1);
  }

  solution(target) {
    for (const layers of this.stages) {
      for (const count of this.counts) {
        for (const layer of layers) {
          const way = this.firstWay(layer, count, target, Infinity);
          if (way) return this.simplified(way, layers, count);
        }
      }
    }
    return null;
  }

  firstWay(layer, count, goal, budget) {
    for (const hand of layer.handsOf(this.tiles, count)) {
      const way = layer.find(hand, goal, budget);
      if (way) return way;
    }
    return null;
  }

  /** The cheapest way to the same value that a little more effort finds. */
  simplified(found, layers, count) {
    let best = found;
    const simplify = () => {
      for (const layer of layers) {
        while (best.cost > 1) {
          const cheaper = this.firstWay(layer, count, best.value, best.cost - 1);
          if (!cheaper) break;
          best = cheaper;
        }
      }
    };
    this.attempt(simplify, EFFORT_TO_SIMPLIFY);
    return best;
  }

  /** A way to the integer nearest to a target that cannot be made. Of two, it is the lower. */
  nearest(target) {
    const layer = this.widest;
    const hands = this.counts.flatMap((count) => [...layer.handsOf(this.tiles, count)]);
    for (let distance = 1n; distance <= CLOSE_BY; distance++) {
      for (const goal of [target.top - distance, target.top + distance]) {
        for (const hand of hands) {
          const way = layer.find(hand, new Fraction(goal), Infinity);
          if (way) return way;
        }
      }
    }
    const remoteness = ({ value: { top } }) =>
      top < target.top ? 2n * (target.top - top) : 2n * (top - target.top) + 1n;
    let best = null;
    for (const hand of hands) {
      for (const way of layer.ways(hand)) {
        if (way.value.isInteger && (!best || remoteness(way) < remoteness(best))) best = way;
      }
    }
    return best;
  }

  /** What some work gives with so much effort, or undefined if that runs out. */
  attempt(work, effort = MOST_EFFORT) {
    this.effort.left = effort;
    try {
      return work();
    } catch (error) {
      if (!(error instanceof GaveUp)) throw error;
    }
  }
}

const asText = ({ value, op, operands, numeral }) => ({
  value: `${value}`,
  op,
  operands: operands?.map(asText) ?? [],
  numeral,
});

/**
 * Answers to a question, each fuller than the last: a `verdict` of "yes", "no" or "unknown", and a
 * `way` to the target or to the nearest value. All but the last are `partial`.
 */
export function* answers(question) {
  const search = new Search(question);
  const target = Fraction.of(question.target);
  const solution = search.attempt(() => search.solution(target));
  if (solution) return yield { verdict: "yes", way: asText(solution) };
  const lacksOperator = !Object.keys(question.rules.operators).every(isKnownOp);
  if (solution === undefined || lacksOperator) return yield { verdict: "unknown" };
  if (!question.wantsNearest) return yield { verdict: "no" };
  yield { verdict: "no", partial: true };
  const nearest = search.attempt(() => search.nearest(target));
  if (!nearest) return yield { verdict: "no" };
  const simple = search.attempt(() => search.solution(nearest.value));
  yield { verdict: "no", way: asText(simple ?? nearest) };
}

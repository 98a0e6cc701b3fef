// Exact numbers and the operators: the twin of game/operators.py and game/numerals.py.

export const LARGEST = 10n ** 18n;

/** For an operand that may have any value, as in 0 × any = 0. */
export const ANY = "any";

const abs = (n) => (n < 0n ? -n : n);

function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return abs(a);
}

export class Fraction {
  constructor(top, bottom = 1n) {
    const common = bottom === 1n ? 1n : gcd(top, bottom) * (bottom < 0n ? -1n : 1n);
    this.top = top / common;
    this.bottom = bottom / common;
  }

  /** From text like "-8/3", which is how the rest of the page keeps a number. */
  static of(text) {
    return new Fraction(...text.split("/").map(BigInt));
  }

  get isInteger() {
    return this.bottom === 1n;
  }

  get height() {
    return abs(this.top) > this.bottom ? abs(this.top) : this.bottom;
  }

  /** Equal numbers have equal keys. */
  get key() {
    return this.isInteger ? this.top : `${this.top}/${this.bottom}`;
  }

  equals(other) {
    return this.top === other.top && this.bottom === other.bottom;
  }

  toString() {
    return `${this.key}`;
  }
}

/** Where a step has no value, it gives the name of the cause: a key of the page's words. */
export const isFault = (result) => typeof result === "string";

const [ZERO, ONE] = [new Fraction(0n), new Fraction(1n)];

const add = (a, b) => new Fraction(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom);
const subtract = (a, b) => new Fraction(a.top * b.bottom - b.top * a.bottom, a.bottom * b.bottom);
const multiply = (a, b) => new Fraction(a.top * b.top, a.bottom * b.bottom);
const negate = (a) => new Fraction(-a.top, a.bottom);
const divide = (a, b) =>
  b.top ? new Fraction(a.top * b.bottom, a.bottom * b.top) : "division_by_zero";

/** The exact root, or null, by Newton's method. Floats only propose where to start, from above. */
function root(n, degree) {
  if (degree === 1n || n <= 1n) return n;
  const estimate = Number(n) ** (1 / Number(degree));
  if (estimate < 1.5) return null;
  const improved = (guess) => ((degree - 1n) * guess + n / guess ** (degree - 1n)) / degree;
  let guess = BigInt(Math.ceil(estimate * 1.000001));
  while (improved(guess) < guess) guess = improved(guess);
  return guess ** degree === n ? guess : null;
}

function power(base, exponent, limit = LARGEST) {
  if (!base.top && !exponent.top) return "zero_to_zero";
  if (base.top < 0n && !exponent.isInteger) return "negative_base";
  const [top, bottom] = [root(base.top, exponent.bottom), root(base.bottom, exponent.bottom)];
  if (top === null || bottom === null) return "inexact_power";
  const { height } = new Fraction(top, bottom);
  let times = abs(exponent.top);
  // The powers of 0, 1 and −1 repeat.
  if (height === 1n && times > 2n) times = 2n - (times % 2n);
  if (Math.log2(Number(height)) * Number(times) > Math.log2(Number(limit)) + 1) return "too_large";
  const raised = new Fraction(top ** times, bottom ** times);
  if (raised.height > limit) return "too_large";
  return exponent.top < 0n ? divide(ONE, raised) : raised;
}

/** The exact logarithm of a whole number to a base above 1, or null, by Euclid's method. */
function logarithm(n, base) {
  if (n === 1n) return ZERO;
  if (n < base) {
    const inverse = logarithm(base, n);
    return inverse && divide(ONE, inverse);
  }
  const rest = n % base ? null : logarithm(n / base, base);
  return rest && add(ONE, rest);
}

function undoProduct(goal, known) {
  if (known.top) return [divide(goal, known)];
  return goal.top ? [] : [ANY];
}

function undoQuotient(goal, known, knownFirst) {
  if (!knownFirst) return known.top ? [multiply(goal, known)] : [];
  if (!goal.top) return known.top ? [] : [ANY];
  return known.top ? [divide(known, goal)] : [];
}

function exponentsFor(goal, base) {
  if (base.height === 1n)
    return goal.equals(base) || goal.equals(multiply(base, base)) ? [ANY] : [];
  const size = logarithm(goal.height, base.height);
  return size ? [size, negate(size)] : [];
}

function basesFor(goal, exponent, limit) {
  if (!exponent.top) return goal.equals(ONE) ? [ANY] : [];
  const size = power(new Fraction(abs(goal.top), goal.bottom), divide(ONE, exponent), limit);
  return isFault(size) ? [] : [size, negate(size)];
}

function squareRoot(a) {
  if (a.top < 0n) return "negative_root";
  const [top, bottom] = [root(a.top, 2n), root(a.bottom, 2n)];
  return top === null || bottom === null ? "inexact_root" : new Fraction(top, bottom);
}

/** n(n − stride)(n − 2 × stride)…, for n up to `most`. */
function factorial(stride, most, tooLarge) {
  const product = (n) => (n > 1n ? n * product(n - stride) : 1n);
  const values = Array.from({ length: most + 1 }, (_, n) => product(BigInt(n)));
  return {
    apply(a) {
      if (!a.isInteger || a.top < 0n) return "unnatural_factorial";
      return a.top > most ? tooLarge : new Fraction(values[a.top]);
    },
    undo: (goal) =>
      values.flatMap((value, n) => (value === goal.top ? [new Fraction(BigInt(n))] : [])),
  };
}

/**
 * `apply` gives a step's value. `undo` gives what an operand could be, from the goal, the other
 * operand, whether that stands first, and the limit. It may offer too much: `apply` decides.
 */
export const ARITHMETIC = {
  "+": { apply: add, undo: (goal, known) => [subtract(goal, known)] },
  "-": {
    apply: subtract,
    undo: (goal, known, knownFirst) => [knownFirst ? subtract(known, goal) : add(goal, known)],
  },
  "*": { apply: multiply, undo: undoProduct },
  "/": { apply: divide, undo: undoQuotient },
  "^": {
    apply: power,
    undo: (goal, known, knownFirst, limit) =>
      knownFirst ? exponentsFor(goal, known) : basesFor(goal, known, limit),
  },
  fact: factorial(1n, 19, "large_factorial"),
  dfact: factorial(2n, 31, "large_double_factorial"),
  sqrt: { apply: squareRoot, undo: (goal) => (goal.top < 0n ? [] : [multiply(goal, goal)]) },
  neg: { apply: negate, undo: (goal) => [negate(goal)] },
};

const NUMERAL_OPS = ["join", "dot", "recur"];

export const isKnownOp = (op) => op in ARITHMETIC || NUMERAL_OPS.includes(op);

/** As in "44", "4.4" and ".4~", whose last digit recurs. */
export const isNumeral = (text) => /^(0|[1-9]\d*)?(\.\d+~?)?$/.test(text);

export function numeralValue(numeral) {
  const [whole, decimals = ""] = numeral.replace("~", "").split(".");
  const repeats = numeral.endsWith("~") ? BigInt(decimals.at(-1)) : 0n;
  return new Fraction(9n * BigInt(whole + decimals) + repeats, 9n * 10n ** BigInt(decimals.length));
}

/** No step's numerator or denominator may pass this. Only powers and factorials lead past it. */
export function limitFor(cards, ops) {
  const hasNumerals = ops.includes("join") || ops.includes("dot");
  let bound = 1n;
  for (const card of cards) {
    const { top, bottom } = Fraction.of(card);
    const isSpelled = hasNumerals && /^\d+$/.test(card);
    bound *= isSpelled
      ? (ops.includes("dot") ? 2n : 1n) * 10n ** BigInt(card.length)
      : abs(top) + bottom;
  }
  return bound > LARGEST ? bound : LARGEST;
}

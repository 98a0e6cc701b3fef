// The game that this page holds, and its arithmetic. A number is exact, and kept as text: "-8/3".

export const game = JSON.parse(document.getElementById("game").textContent);

const LIMIT = 10n ** 18n;
const MOST_POSITIONS = 60000;

const abs = (n) => (n < 0n ? -n : n);
const bits = (n) => BigInt(n.toString(2).length);
const gcd = (a, b) => (b ? gcd(b, a % b) : abs(a));
const parts = (number) => `${number}/1`.split("/", 2).map(BigInt);
const isNatural = (number) => /^\d+$/.test(number);

function fraction(top, bottom) {
  if (!bottom) return null;
  const common = gcd(top, bottom) * (bottom < 0n ? -1n : 1n);
  return bottom === common ? `${top / common}` : `${top / common}/${bottom / common}`;
}

/** The exact root, if there is one, by Newton's method from above. */
function root(n, degree) {
  if (degree === 1n || n === 1n) return n;
  if (degree >= bits(n)) return null;
  const improved = (guess) => ((degree - 1n) * guess + n / guess ** (degree - 1n)) / degree;
  let guess = 1n << (bits(n) / degree + 1n);
  while (improved(guess) < guess) guess = improved(guess);
  return guess ** degree === n ? guess : null;
}

function power([a, b], [c, d], limit = LIMIT) {
  if (!a) return c > 0n ? "0" : null;
  if (a < 0n && d > 1n) return null;
  const roots = [root(a, d), root(b, d)];
  if (roots.some((n) => n === null || (bits(abs(n)) - 1n) * abs(c) > bits(limit))) return null;
  const raised = (n) => (abs(n) === 1n ? n ** (abs(c) % 2n) : n ** abs(c));
  const [top, bottom] = roots.map(raised);
  if (abs(top) > limit || bottom > limit) return null;
  return c < 0n ? fraction(bottom, top) : fraction(top, bottom);
}

const factorial = (n) => (n ? n * factorial(n - 1n) : 1n);
const doubleFactorial = (n) => (n > 1n ? n * doubleFactorial(n - 2n) : 1n);

const ARITHMETIC = {
  "+": ([a, b], [c, d]) => fraction(a * d + c * b, b * d),
  "-": ([a, b], [c, d]) => fraction(a * d - c * b, b * d),
  "*": ([a, b], [c, d]) => fraction(a * c, b * d),
  "/": ([a, b], [c, d]) => fraction(a * d, b * c),
  "^": power,
  fact: ([a, b]) => (b === 1n && a >= 0n && a < 20n ? `${factorial(a)}` : null),
  dfact: ([a, b]) => (b === 1n && a >= 0n && a < 32n ? `${doubleFactorial(a)}` : null),
  sqrt: ([a, b]) => power([a, b], [1n, 2n], abs(a) + b),
  neg: ([a, b]) => fraction(-a, b),
  join: ([a], [c]) => `${a}${c}`,
};

/** A step's value, or null where that is not defined. */
export const calculate = (op, ...numbers) => ARITHMETIC[op](...numbers.map(parts));

/** Those that a player gets. Any other can only be read about, in a lookup. */
export const playableOps = Object.keys(game.operators).filter((op) => op in ARITHMETIC);
export const unplayableOps = Object.keys(game.operators).filter((op) => !(op in ARITHMETIC));

/** The puzzle of these cards and this target, if the page holds it. */
export function puzzleOf(cards, target) {
  const hand = game.ordered ? cards : [...cards].sort((a, b) => Number(BigInt(a) - BigInt(b)));
  const id = `${hand.join(" ")}=${target}`;
  return Object.hasOwn(game.puzzles, id) ? puzzleWithId(id) : null;
}

export function puzzleWithId(id) {
  const [hand, target] = id.split("=");
  const [solutions, working, hint, , difficulty] = game.puzzles[id];
  const steps = (working ? working.split(",") : []).map((text) => {
    const [op, value, ...operands] = text.split(" ");
    return { op, operands, value };
  });
  return {
    id,
    cards: hand.split(" "),
    target,
    solutions: solutions?.split(",") ?? [],
    steps,
    hint: steps[hint],
    level: levelOf(id),
    difficulty,
  };
}

/** Whether it has steps, all of which a player can make. */
export function isPlayable(id) {
  const [, working] = game.puzzles[id];
  return Boolean(working) && !unplayableOps.some((op) => `,${working}`.includes(`,${op} `));
}

export const levelOf = (id) => game.levels[game.puzzles[id][3]];

export const numberText = (number) => number.replace("-", "−");

export const bracketed = (number) => (isNatural(number) ? number : `(${numberText(number)})`);

export const written = (op, [...texts]) =>
  game.operators[op].pattern.replace(/{}/g, () => texts.shift());

/** A position has a place for each card. It holds a tile, or null once that is used up. */
export const dealt = (cards) =>
  cards.map((value) => ({ value, text: bracketed(value), joinable: isNatural(value) }));

export function isWon(position, target) {
  const tiles = position.filter(Boolean);
  return (game.subsets || tiles.length === 1) && tiles.some((tile) => tile.value === target);
}

/** Apply an operator to the tiles in some places. A `fault` names the rule that forbids it. */
export function move(position, op, chosen) {
  const { commutes, precedence, loosest } = game.operators[op];
  const places = game.ordered && commutes ? [...chosen].sort((a, b) => a - b) : chosen;
  const [first, last] = [places[0], places.at(-1)];
  const tiles = places.map((place) => position[place]);
  const skips = position.slice(first + 1, last).some(Boolean);
  if (game.ordered && (first > last || (skips && !game.subsets))) return { fault: "out_of_order" };
  if (op === "join" && !tiles.every((tile) => tile.joinable)) return { fault: "only_cards_join" };
  const operands = tiles.map((tile) => tile.value);
  if (op === "join" && operands[0] === "0") return { fault: "leading_zero" };
  const value = calculate(op, ...operands);
  if (value === null) return { fault: "no_value" };
  if (game.whole && !isNatural(value)) return { fault: "not_whole" };
  const texts = tiles.map((tile, i) =>
    tile.precedence < loosest[i] ? `(${tile.text})` : tile.text,
  );
  const made =
    op === "join"
      ? { value, text: value, joinable: true }
      : { value, text: written(op, texts), precedence };
  // In order, the cards that a step passes over are lost.
  const used = (place) => places.includes(place) || (game.ordered && place > first && place < last);
  const after = position.map((tile, place) => (used(place) ? null : tile));
  after[chosen.at(-1)] = made;
  return { op, places: chosen, operands, value, after };
}

export function legalMoves(position) {
  const singles = [...position.keys()].filter((place) => position[place]).map((place) => [place]);
  const pairs = singles.flatMap(([i]) => singles.filter(([j]) => i !== j).map(([j]) => [i, j]));
  return playableOps
    .flatMap((op) =>
      (game.operators[op].unary ? singles : pairs).map((at) => move(position, op, at)),
    )
    .filter((each) => !each.fault);
}

export const isSameStep = (a, b) => a.op === b.op && `${a.operands}` === `${b.operands}`;

/** The first move of a shortest win that keeps to the `allowed` moves, if one is soon found. */
export function winningMove(start, target, allowed = () => true) {
  const awkwardness = ({ value }) => (isNatural(value) ? Number(value) : Number.MAX_VALUE);
  const queue = [{ position: start }];
  const seen = new Set();
  for (const { position, first } of queue) {
    const moves = legalMoves(position).filter(allowed);
    for (const each of moves.sort((a, b) => awkwardness(a) - awkwardness(b))) {
      if (isWon(each.after, target)) return first ?? each;
      const tiles = each.after.filter(Boolean).map((tile) => `${tile.value}:${tile.joinable}`);
      const key = `${game.ordered ? tiles : tiles.sort()}`;
      if (!seen.has(key)) queue.push({ position: each.after, first: first ?? each });
      seen.add(key);
    }
    if (queue.length > MOST_POSITIONS) break;
  }
  return null;
}

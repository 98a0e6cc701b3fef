// Reads what a person typed, like "A 5 5 K", "3、3、8、8 = 24", "3-3-8-8" or "121010".
// A `problem` is a key of the page's words, and the values that go in it.
import { LARGEST } from "./arithmetic.js";
import { game, rules } from "./game.js";

/** Stands for a place with no card yet. */
export const GAP = "_";

const CARD = /^(?:(-?\d+)(?:\.0+)?|([ATJQK]))[SHDC]?$/;
const VALUES = { A: "1", T: "10", J: "11", Q: "12", K: "13" };
const LONGEST_QUOTE = 12;
const [lowestCard, highestCard] = game.card_range.map(BigInt);
const longestCard = Math.max(...game.card_range.map((card) => card.length));

const quoted = (text) => (text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);

const narrowed = (text) =>
  text
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–—]/g, "-")
    .replaceAll("。", ".")
    .replace(/\ufe0e|\ufe0f/g, "")
    .toUpperCase()
    .trim();

const isTooLarge = (number) => BigInt(number) > LARGEST || BigInt(number) < -LARGEST;

/** The card that a word names. "000" names none, as it may be the end of "1,000". */
function cardNamed(name) {
  const [, digits, letter] = CARD.exec(name) ?? [];
  if (letter) return VALUES[letter];
  return digits && !/^-?0\d\d/.test(digits) ? `${BigInt(digits)}` : undefined;
}

function isInGame(card) {
  if (game.cards.length) return game.cards.includes(card);
  return card !== undefined && BigInt(card) >= lowestCard && BigInt(card) <= highestCard;
}

/** The ways to cut a word into `count` of the game's cards. */
function* cuts(word, count) {
  if (count === 0 && word === "") yield [];
  // A card's name may end in a suit.
  const longest = longestCard + 1;
  if (count === 0 || word.length > count * longest) return;
  for (let length = 1; length <= Math.min(longest, word.length); length++) {
    const name = word.slice(0, length);
    if (!isInGame(cardNamed(name)) || /^0\d/.test(name)) continue;
    for (const rest of cuts(word.slice(length), count - 1)) yield [cardNamed(name), ...rest];
  }
}

/** A word with no spaces that is long enough to be a whole hand. */
function readPacked(word) {
  const hands = new Map();
  for (const cards of cuts(word, game.size)) {
    hands.set(`${rules.ordered ? cards : [...cards].sort()}`, cards);
    if (hands.size > 1) {
      const [first, second] = [...hands.values()].map((hand) => hand.join(" "));
      return { cards: [], problem: ["two_readings", { first, second }] };
    }
  }
  if (hands.size) return { cards: [...hands.values()][0] };
  return { cards: [], problem: ["no_reading", { text: quoted(word), count: game.size }] };
}

/** The names between marks, as in 3-3-8-8 and 3.3.8.8, unless a mark may be a minus sign. */
function namesBetweenMarks(text) {
  const [mark] = / [-/] |[-./]/.exec(text) ?? [];
  if (!mark || (mark.includes("-") && lowestCard < 0n)) return null;
  const names = text.replace(/ ?[-./]$/, "").split(mark);
  return names.every((name) => /^[0-9A-Z]+$/.test(name)) ? names : null;
}

function readNames(names) {
  const cards = names.map((name) => (name === GAP ? null : cardNamed(name)));
  const unread = names[cards.indexOf(undefined)];
  const known = cards.filter((card) => card === null || (card && !isTooLarge(card)));
  if (unread) return { cards: known, problem: ["unread", { text: quoted(unread) }] };
  return known.length < cards.length ? { cards: known, problem: ["large_number"] } : { cards };
}

/** Only cards that are `plain` may be a short hand: "1.5" or "338" could mean something else. */
function readCards(text) {
  const names = text.match(/[^\s,;、()[\]♠♥♦♣♤♡♢♧]+/g) ?? [];
  if (game.size === 1) return { ...readNames(names), plain: true };
  const marked = namesBetweenMarks(text);
  if (marked) return readNames(marked);
  const [word] = names;
  const isRun = names.length === 1 && /^[0-9A-Z]{2,}$/.test(word) && !isInGame(cardNamed(word));
  if (isRun && word.length >= game.size) return readPacked(word);
  return { ...readNames(names), plain: !isRun || word.length < 3 };
}

export function readTarget(typed) {
  const text = narrowed(typed);
  if (!/^[-+]?\d+$/.test(text)) return { problem: ["unread_target"] };
  return isTooLarge(text) ? { problem: ["large_number"] } : { target: `${BigInt(text)}` };
}

/** The `cards`, with null for a gap, and the text of the `goal` after any "=". */
export function readHand(typed) {
  const [hand, ...after] = narrowed(typed).split("=");
  return { ...readCards(hand.trim()), goal: after.join("=").trim() };
}

// Reads what a person typed, like "A 5 5 K", "3、3、8、8 = 24", "3-3-8-8" or "121010".
// A `problem` is a key of the page's words, and the values that go in it.
import { LARGEST } from "./arithmetic.js";
import { game, longestCard, rules } from "./game.js";

/** Stands for a place with no card yet. */
const GAP = "_";

const CARD = /^(?:(-?\d+)(?:\.0+)?|([ATJQK]))[SHDC]?$/;
const VALUES = { A: "1", T: "10", J: "11", Q: "12", K: "13" };
const LONGEST_QUOTE = 12;
const [lowestCard, highestCard] = game.card_range.map(BigInt);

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

/** A whole hand in one word. */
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

/** The names in 3-3-8-8 or 3.3.8.8, unless a mark may be a part of a number, as in -3 and 1.5. */
function namesBetweenMarks(text) {
  const [mark] = / [-/] |[-./]/.exec(text) ?? [];
  if (!mark) return null;
  const names = text.replace(/ ?[-./]$/, "").split(mark);
  const isDoubtful = mark.includes("-") ? lowestCard < 0n : names.length === 2;
  return !isDoubtful && names.every((name) => /^[0-9A-Z]+$/.test(name)) ? names : null;
}

function readNames(names) {
  const cards = names.map((name) => (name === GAP ? null : cardNamed(name)));
  const unread = names[cards.indexOf(undefined)];
  const known = cards.filter((card) => card === null || (card && !isTooLarge(card)));
  if (unread) return { cards: known, problem: ["unread", { text: quoted(unread) }] };
  return known.length < cards.length ? { cards: known, problem: ["large_number"] } : { cards };
}

/** Whether a word, if it stands alone, could be several cards run together. */
const mayBePacked = (word) => /^[0-9A-Z]{2,}$/.test(word) && !isInGame(cardNamed(word));

/** Until the hand `isDone`, "338" may be the start of "3388" or of "338 1 2 3". */
function readCards(text, isDone) {
  const names = text.match(/[^\s,;、()[\]♠♥♦♣♤♡♢♧]+/g) ?? [];
  if (game.size === 1 || /^\[\d+\]$/.test(text)) return readNames(names);
  const [word] = names;
  if (names.length === 1 && mayBePacked(word)) {
    if (word.length >= game.size || (isDone && word.length > 2)) return readPacked(word);
  }
  return readNames(namesBetweenMarks(text) ?? names);
}

export function readTarget(typed) {
  const text = narrowed(typed);
  if (!/^[-+]?\d+$/.test(text)) return { problem: ["unread_target"] };
  return isTooLarge(text) ? { problem: ["large_number"] } : { target: `${BigInt(text)}` };
}

/** The `cards`, with null for a gap; the text of the `goal` after any "="; and if it `isDone`. */
export function readHand(typed, isEntered) {
  const [hand, ...after] = narrowed(typed).split("=");
  const goal = after.join("=").trim();
  const isDone = isEntered || goal !== "";
  return { ...readCards(hand.trim(), isDone), goal, isDone };
}

/** Text that `readHand` reads as just these cards. */
export function handText(cards, separator) {
  const text = cards.map((card) => card ?? GAP).join(separator);
  return mayBePacked(text) ? `[${text}]` : text;
}

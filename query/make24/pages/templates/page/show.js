// Words, arithmetic and cards, as they appear on the screen. All goes in as text, never as HTML.
import { bracketed, game, numberText, written } from "./game.js";

const LONGEST_LINE = 7;
const SUITS = "♠♥♣♦";
export const LETTERS = { 1: "A", 11: "J", 12: "Q", 13: "K" };

const preferred = navigator.languages.map((tag) => tag.split("-")[0].toLowerCase());
export const language = preferred.find((code) => Object.hasOwn(game.words, code)) ?? "en";
export const words = game.words[language];

export const $ = (selector) => document.querySelector(selector);

export const say = (key, values) => words[key].replace(/{(\w+)}/g, (_, name) => values[name]);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The pieces of a text, in which recurring.css can draw the dot over each recurring digit. */
export function dotted(text) {
  const recurring = ([digit, dot]) =>
    element("span", { className: "recurring" }, digit, element("span", {}, dot));
  const numeral = (piece) =>
    element("span", { className: "numeral" }, piece.slice(0, -2), recurring(piece.slice(-2)));
  return text.split(/(\d*\.\d+\u0307)/).map((piece, i) => (i % 2 ? numeral(piece) : piece));
}

export const items = (texts) => texts.map((text) => element("li", {}, ...dotted(text)));

export function stepText({ op, operands, value }) {
  if (op === "join") return `${operands.join(", ")} → ${value}`;
  if (op === "dot" || op === "recur") return `${operands[0]} = ${value}`;
  if (op === "neg") return `−(${numberText(operands[0])}) = ${numberText(value)}`;
  return `${written(op, operands.map(bracketed))} = ${numberText(value)}`;
}

/** A suit for each card, so that no two equal cards look the same. */
export function suitsOf(cards) {
  const before = (card, place) => cards.slice(0, place).filter((other) => other === card).length;
  return cards.map((card, place) => (Math.abs(card % 4) + before(card, place)) % 4);
}

/** Draw a number on a button: as a card of some suit, or as the result of some `working`. */
export function drawCard(button, number, { suit, working }) {
  const [top, bottom] = numberText(number).split("/");
  const face = element("b", {}, element("span", {}, top));
  if (bottom) face.append(element("span", {}, bottom));
  const hasSuit = game.playing_cards && /^([1-9]|1[0-3])$/.test(number);
  const mark = hasSuit ? `${LETTERS[number] ?? number}\n${SUITS[suit]}\ufe0e` : "";
  const corners = [0, 1].map(() => element("i", {}, mark));
  const trim = working ? [element("small", {}, ...dotted(working))] : corners;
  button.replaceChildren(face, ...trim);
  button.dataset.kind = working ? "result" : hasSuit && suit % 2 ? "red" : "black";
  button.value = number;
  button.ariaLabel = numberText(number);
  const length = Math.max(top.length, bottom?.length ?? 0, bottom ? 3.4 : 2.3);
  // A long number takes several lines, so that it can still be read.
  button.toggleAttribute("data-wraps", length > LONGEST_LINE);
  button.style.setProperty("--length", Math.min(length, LONGEST_LINE));
}

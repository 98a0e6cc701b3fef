// Look up: whether a hand can be done, and how. The address keeps the hand and the target.
import { game, isPlayable, numberText, puzzleOf } from "./game.js";
import { canPlay, playPuzzle, startPlay } from "./play.js";
import {
  $,
  dotted,
  drawCard,
  element,
  items,
  LETTERS,
  language,
  say,
  stepText,
  suitsOf,
  words,
} from "./show.js";

const MOST_KEYS = 40;
const CARD = /^(?:(-?\d{1,19})(?:\.0+)?|([ATJQK]))[SHDC]?$/;
const VALUES = { A: "1", T: "10", J: "11", Q: "12", K: "13" };
const longestCard = Math.max(...game.cards.map((card) => card.length));

let asked = { cards: [], target: game.target };

/** What a person typed, like "A 5 5 K", "3、3、8、8 = 24" or "1158". */
function read(text, target) {
  const narrow = text.replace(/[！-～]/g, (wide) => wide.normalize("NFKC")).replaceAll("−", "-");
  const [hand, ...goal] = narrow.toUpperCase().split("=");
  let names = hand.replace(/\ufe0e|\ufe0f/g, "").match(/[^\s,;、()[\]♠♥♦♣♤♡♢♧]+/g) ?? [];
  const packed = new RegExp(`^[\\dATJQK]{${game.size}}$`);
  if (game.size > longestCard && packed.test(`${names}`)) names = [...names[0]];
  const cards = names.map((name) => CARD.exec(name)).filter(Boolean);
  const wanted = goal.join("=").trim() || target;
  const isTarget = /^-?\d{1,19}$/.test(wanted);
  return {
    cards: cards.map(([, digits, letter]) => VALUES[letter] ?? `${BigInt(digits)}`),
    target: isTarget ? `${BigInt(wanted)}` : game.target,
    unread: names.find((name) => !CARD.test(name)) ?? (isTarget ? undefined : wanted),
  };
}

function address({ cards, target }) {
  const named = game.targets.length > 1 || target !== game.target;
  return `#hand=${cards.join(",")}${named ? `&target=${target}` : ""}`;
}

/** Back returns to the last whole hand, and not through each card of this one. */
function ask(question, { amends = asked.cards.length !== game.size } = {}) {
  if (address(question) !== location.hash) {
    history[amends ? "replaceState" : "pushState"](null, "", address(question));
  }
  answer(question);
}

function askCards(cards) {
  $("#typed").value = cards.join(" ");
  ask({ cards, target: asked.target });
}

function verdict(puzzle) {
  const { cards, unread } = asked;
  const target = numberText(asked.target);
  if (unread) return ["", say("unread", { text: unread })];
  if (cards.length < game.size) return ["", say("choose", { count: game.size, target })];
  if (cards.length > game.size) return ["", say("too_many", { count: game.size })];
  if (!puzzle) return ["", say("not_held")];
  return puzzle.solutions.length ? ["yes", say("yes", { target })] : ["no", say("no", { target })];
}

function answer(question) {
  asked = question;
  const { cards, target, unread } = asked;
  const puzzle = unread ? null : puzzleOf(cards, target);
  const suits = suitsOf(cards);
  const places = Array.from({ length: game.size }, (_, place) => {
    if (place >= cards.length) return element("span", { className: "card" });
    const onclick = () => askCards(cards.filter((_, other) => other !== place));
    const button = element("button", { className: "card", onclick });
    drawCard(button, cards[place], { suit: suits[place] });
    button.ariaLabel = say("take_back", { card: cards[place] });
    return button;
  });
  $("#hand").replaceChildren(...places);
  $("#target").value = target;
  $("#to-lookup").hash = address(asked);
  [$("#lookup").dataset.tone, $("#verdict").textContent] = verdict(puzzle);
  $("#found").hidden = !puzzle?.solutions.length;
  if (!$("#found").hidden) drawFound(puzzle);
}

function drawFound(puzzle) {
  const { solutions, steps, hint, level, difficulty, target } = puzzle;
  for (const details of $("#found").querySelectorAll("details")) details.open = false;
  $("#found-hint").hidden = $("#found-steps").hidden = !hint;
  const start = hint ? say("start_with", { step: stepText(hint) }) : "";
  $("#found-hint p").replaceChildren(...dotted(start));
  $("#found-steps ol").replaceChildren(...items(steps.map(stepText)));
  $("#found-all summary").textContent = say(game.all_solutions ? "all_solutions" : "a_solution");
  const count = say(solutions.length > 1 ? "distinct" : "one_distinct", {
    count: solutions.length,
  });
  const score = level ? say("difficulty", { score: difficulty.toFixed(1), level: say(level) }) : "";
  $("#found-all p").textContent = game.all_solutions ? count + score : "";
  const lines = solutions.map((solution) => `${solution} = ${numberText(target)}`);
  $("#found-all ul").replaceChildren(...items(lines));
  $("#play-this").hidden = !isPlayable(puzzle.id);
}

function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const looking = fields.has("hand") || !canPlay;
  for (const [view, shown] of Object.entries({ lookup: looking, play: !looking })) {
    $(`#${view}`).hidden = !shown;
    $(`#to-${view}`).ariaCurrent = shown ? "page" : null;
  }
  if (!looking) return;
  $("#typed").value = (fields.get("hand") ?? "").replaceAll(",", " ");
  answer(read($("#typed").value, fields.get("target") ?? game.target));
}

function startLookup() {
  for (const card of game.cards.length <= MOST_KEYS ? game.cards : []) {
    const onclick = () => askCards([...(asked.cards.length < game.size ? asked.cards : []), card]);
    const letter = game.playing_cards && LETTERS[card] ? [element("small", {}, LETTERS[card])] : [];
    $("#keypad").append(element("button", { value: card, onclick }, numberText(card), ...letter));
  }
  for (const value of game.targets)
    $("#target").append(element("option", { value }, numberText(value)));
  $("#targets").hidden = game.targets.length < 2;
  $("#typed").placeholder = say("type_cards");
  $("#typed").addEventListener("input", ({ target: { value } }) => {
    const question = read(value, $("#target").value || game.target);
    // On the way to typing 12, the 1 makes a whole hand that nobody meant.
    ask(question, question.cards.length === game.size ? { amends: true } : {});
  });
  $("#target").addEventListener("change", ({ target: { value } }) => {
    $("#typed").value = asked.cards.join(" ");
    ask({ cards: asked.cards, target: value });
  });
  $("#lookup form").addEventListener("submit", (event) => {
    event.preventDefault();
    $("#typed").select();
  });
  $("#clear").addEventListener("click", () => askCards([]));
  $("#play-this").addEventListener("click", () => {
    playPuzzle(puzzleOf(asked.cards, asked.target));
    location.hash = "play";
  });
}

document.documentElement.lang = language;
document.title = $("h1").textContent = words.title;
document.body.dataset.size = game.size;
document.body.toggleAttribute("data-ordered", game.ordered);
document.body.style.setProperty("--size", game.size);
for (const each of document.querySelectorAll("[data-say]"))
  each.textContent = say(each.dataset.say);
$("#levels").ariaLabel = say("level");
$("#rules").append(...items(words.rules));
$("nav").hidden = !canPlay;
startLookup();
if (canPlay) startPlay();
addEventListener("hashchange", followAddress);
followAddress();

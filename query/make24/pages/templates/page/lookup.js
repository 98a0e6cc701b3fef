// Look up: whether a hand can be done, and how. The address keeps the hand and the target.
import { canPlay } from "./dealing.js";
import { foundPuzzle, game, isPlayable, longestCard, numberText, storedPuzzle } from "./game.js";
import { playPuzzle } from "./play.js";
import { handText, readHand, readTarget } from "./reading.js";
import { Searcher } from "./searcher.js";
import { $, dotted, drawCard, element, items, LETTERS, say, stepText, suitsOf } from "./show.js";
import { dealt, distance } from "./table.js";

const MOST_CARDS = Math.max(6, game.size);
const LONGEST_LINE_OF_VERDICT = 28;

const searcher = new Searcher();

/** The `cards`, with null for an empty place; the `target`; and any `problem` with the typing. */
let asked = { cards: [], target: game.target };

/** What the target's own field last held, which a typed "= 36" overrides while it is there. */
let ownTarget = game.target;

const isWhole = ({ cards, problem }) => !problem && cards.length > 0 && !cards.includes(null);

/** With an empty place for each card that a hand of this game still needs. */
const padded = (cards) => [...cards, ...Array(Math.max(game.size - cards.length, 0)).fill(null)];

/** The question in the two fields. A short hand is only the start of one, until it is done. */
function typedQuestion(isEntered) {
  const { cards, problem, goal, isDone } = readHand($("#typed").value, isEntered);
  $("#target").value = goal || ownTarget;
  const aim = readTarget($("#target").value);
  const isShortHand = isDone && !problem && cards.length > 0;
  const tooMany = cards.length > MOST_CARDS ? ["too_many", { count: MOST_CARDS }] : undefined;
  return {
    cards: isShortHand ? cards : padded(cards),
    target: aim.target ?? game.target,
    problem: problem ?? tooMany ?? aim.problem,
  };
}

/** A question with a problem has no cards here, so that a reload cannot answer another one. */
function address({ cards, target, problem }) {
  const hand = problem || cards.every((card) => card === null) ? "" : handText(cards, ",");
  const named = game.several_targets || target !== game.target;
  return `#hand=${hand}${named ? `&target=${target}` : ""}`;
}

/** Back returns to the last whole hand, and not through each card or key of this one. */
function ask(question, { byKey = false } = {}) {
  // On the way to typing 12, the 1 makes a whole hand that nobody meant.
  const amends = !isWhole(asked) || (byKey && isWhole(question));
  if (address(question) !== location.hash) {
    history[amends ? "replaceState" : "pushState"](null, "", address(question));
  }
  answer(question);
}

function writeCards(cards) {
  const last = cards.findLastIndex((card) => card !== null);
  $("#typed").value = handText(cards.slice(0, last + 1), " ");
}

/** For cards that were tapped. The target stays as it is shown. */
function askCards(cards) {
  writeCards(cards);
  ownTarget = $("#target").value;
  const { target = game.target, problem } = readTarget(ownTarget);
  ask({ cards, target, problem });
}

function addCard(card) {
  const shown = asked.cards.slice(0, MOST_CARDS);
  const cards = shown.includes(null) ? shown : padded([]);
  cards[cards.indexOf(null)] = card;
  askCards(cards);
}

/** Its place stays open, so that in a game with a fixed order the next card goes there. */
function takeBack(place) {
  const cards = asked.cards.slice(0, MOST_CARDS);
  cards[place] = null;
  askCards(cards.some((card) => card !== null) ? cards : padded([]));
}

function answer(question) {
  asked = question;
  searcher.cancel();
  const { cards, target, problem } = asked;
  $("#to-lookup").hash = address(asked);
  $("#fields").style.setProperty("--digits", $("#target").value.length);
  drawHand(cards.slice(0, MOST_CARDS));
  const chosen = cards.filter((card) => card !== null);
  $("#just-these").hidden = Boolean(problem) || isWhole(asked) || chosen.length < 2;
  $("#just-these").textContent = say("just_these", { count: chosen.length });
  drawFound(null);
  if (problem) return drawVerdict("", say(...problem));
  if (isWhole(asked)) return lookUp(cards, target);
  drawVerdict("", say("choose", { count: cards.length, target: numberText(target) }));
}

function lookUp(cards, target) {
  const verdictText = (verdict) => say(verdict, { target: numberText(target) });
  const stored = storedPuzzle(cards, target);
  if (stored?.solutions.length) {
    drawVerdict("yes", verdictText("yes"));
    return drawFound(stored);
  }
  if (stored) drawVerdict("no", verdictText("no"), { isBusy: true });
  else drawVerdict("", say("searching"), { isBusy: true });
  searcher.ask({ position: dealt(cards), target, wantsNearest: true }, (found) => {
    const verdict = stored ? "no" : found.verdict;
    const way = verdict === found.verdict ? found.way : undefined;
    const note = verdict === "no" ? nearestNote(way, target, found.partial) : undefined;
    drawVerdict(verdict, verdictText(verdict), { note, isBusy: found.partial });
    drawFound(way && foundPuzzle(cards, way));
  });
}

function nearestNote(way, target, isPartial) {
  if (!way) return say(isPartial ? "seeking_nearest" : "no_nearest");
  return say("nearest", { value: numberText(way.value), away: distance(way.value, target) });
}

function drawHand(cards) {
  const suits = suitsOf(cards);
  const places = cards.map((card, place) => {
    if (card === null) return element("span", { className: "card" });
    const button = element("button", { className: "card", onclick: () => takeBack(place) });
    drawCard(button, card, { suit: suits[place] });
    button.ariaLabel = say("take_back", { card });
    return button;
  });
  $("#hand").replaceChildren(...places);
  $("#hand").dataset.size = places.length;
}

function drawVerdict(tone, text, { note, isBusy = false } = {}) {
  $("#lookup").dataset.tone = tone;
  $("#lookup").ariaBusy = isBusy;
  $("#verdict").replaceChildren(element("span", {}, text));
  if (note) $("#verdict").append(element("small", {}, note));
  // Its box never grows, as that would move the keypad.
  $("#verdict").toggleAttribute("data-long", text.length > LONGEST_LINE_OF_VERDICT);
  $("#verdict").toggleAttribute("data-crowded", note?.length > LONGEST_LINE_OF_VERDICT);
}

/** The solutions of the puzzle that was asked, or the way to the nearest value. */
function drawFound(puzzle) {
  $("#found").hidden = !puzzle;
  if (!puzzle) return;
  const { solutions, steps, hint, count } = puzzle;
  const target = numberText(puzzle.target);
  const isNearest = puzzle.target !== asked.target;
  for (const details of $("#found").querySelectorAll("details")) details.open = false;
  $("#found-hint").hidden = !hint || isNearest;
  $("#found-steps").hidden = !hint;
  const start = hint ? say("start_with", { step: stepText(hint) }) : "";
  $("#found-hint p").replaceChildren(...dotted(start));
  $("#found-steps ol").replaceChildren(...items(steps.map(stepText)));
  const heading = count === solutions.length ? "all_solutions" : "a_solution";
  $("#found-all summary").textContent = say(isNearest ? "how_to_make" : heading, { target });
  $("#found-all p").textContent = count ? factsOf(puzzle) : "";
  $("#found-all ul").replaceChildren(...items(solutions.map((each) => `${each} = ${target}`)));
  $("#play-this").hidden = isNearest || !canPlay || !isPlayable(puzzle);
  $("#play-this").onclick = () => {
    playPuzzle(puzzle);
    location.hash = "play";
  };
}

function factsOf({ solutions, count, level, difficulty }) {
  const listed = count > solutions.length ? "simplest_of" : "distinct";
  const number = say(count > 1 ? listed : "one_distinct", { count });
  if (!level) return number;
  return number + say("difficulty", { score: difficulty.toFixed(1), level: say(level) });
}

export function showLookup(fields) {
  $("#typed").value = (fields.get("hand") ?? "").replaceAll(",", " ");
  ownTarget = fields.get("target") ?? game.target;
  const question = typedQuestion(true);
  if (!question.problem) {
    writeCards(question.cards);
    ownTarget = $("#target").value;
  }
  answer(question);
}

export function startLookup() {
  for (const card of game.cards) {
    const letter = game.playing_cards && LETTERS[card] ? [element("small", {}, LETTERS[card])] : [];
    const key = element("button", { value: card, onclick: () => addCard(card) });
    key.append(numberText(card), ...letter);
    $("#keypad").append(key);
  }
  $("#keypad").style.setProperty("--key-width", `min(100%, ${longestCard * 0.9 + 0.5}rem)`);
  $("#typed").placeholder = say(game.cards.length ? "type_or_tap" : "type_cards");
  $("#typed").addEventListener("input", () => ask(typedQuestion(false), { byKey: true }));
  $("#typed").addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    ask(typedQuestion(true));
    $("#typed").select();
  });
  $("#target").addEventListener("input", () => {
    ownTarget = $("#target").value;
    $("#typed").value = $("#typed").value.replace(/\s*[=＝].*/, "");
    ask(typedQuestion(!asked.cards.includes(null)), { byKey: true });
  });
  $("#target").addEventListener("focus", () => $("#target").select());
  $("#clear").addEventListener("click", () => askCards(padded([])));
  $("#just-these").addEventListener("click", () =>
    askCards(asked.cards.filter((card) => card !== null)),
  );
}

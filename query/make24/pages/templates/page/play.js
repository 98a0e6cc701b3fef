// Play: deal a puzzle, and merge its cards until the target is made.
import {
  dealt,
  game,
  isPlayable,
  isSameStep,
  isWon,
  legalMoves,
  levelOf,
  move,
  numberText,
  playableOps,
  puzzleWithId,
  unplayableOps,
  winningMove,
} from "./game.js";
import { $, drawCard, element, items, say, stepText, suitsOf, words } from "./show.js";

const TYPING_PAUSE = 600;
const SHORTCUTS = { u: "#undo", backspace: "#undo", h: "#hint", s: "#show", n: "#next" };

/** The ids of the puzzles to deal, by level. A game with no levels has one pool, under undefined. */
const pools = new Map();
for (const id of Object.keys(game.puzzles).filter(isPlayable)) {
  if (!pools.has(levelOf(id))) pools.set(levelOf(id), []);
  pools.get(levelOf(id)).push(id);
}
const levels = game.levels.filter((level) => pools.has(level));
const saved = { level: levels[0], seen: [], solved: [], ...remembered() };
if (!levels.includes(saved.level)) saved.level = levels[0];

/** The puzzle in play, the moves made, the place and operator chosen, and whether it was shown. */
let round;
let typing = { digits: "" };

export const canPlay = pools.size > 0;

// A browser may refuse storage. The game then goes on, and forgets when the page closes.
function remembered() {
  try {
    return JSON.parse(localStorage.getItem(game.storage_key));
  } catch {}
}

function remember() {
  try {
    localStorage.setItem(game.storage_key, JSON.stringify(saved));
  } catch {}
}

const position = () => round.moves.at(-1)?.after ?? dealt(round.puzzle.cards);
const hasWon = () => round.moves.length > 0 && isWon(position(), round.puzzle.target);

/** No puzzle comes again until its whole level has been dealt. */
function deal() {
  const pool = pools.get(saved.level);
  const seen = new Set(saved.seen);
  let fresh = pool.filter((id) => !seen.has(id));
  const again = fresh.length === 0;
  if (again) {
    for (const id of pool) seen.delete(id);
    saved.seen = [...seen];
    fresh = pool.filter((id) => pool.length === 1 || id !== saved.current);
  }
  const id = fresh[Math.floor(Math.random() * fresh.length)];
  playPuzzle(puzzleWithId(id), say(again ? "all_dealt" : "pick_card"));
}

export function playPuzzle(puzzle, message = say("pick_card")) {
  forgetTyped();
  round = { puzzle, moves: [], place: null, op: null, shown: false };
  Object.assign(saved, { current: puzzle.id, level: puzzle.level });
  if (!saved.seen.includes(puzzle.id)) saved.seen.push(puzzle.id);
  remember();
  const tiles = puzzle.cards.map((_, place) =>
    element("button", {
      className: "card",
      onclick: () => pickCard(place),
      style: `--place: ${place}`,
    }),
  );
  $("#tiles").replaceChildren(...tiles);
  const goal = element("b", {}, numberText(puzzle.target));
  const [before, after] = say("make", { target: "\n" }).split("\n");
  $("#goal").replaceChildren(before, goal, after);
  draw(message);
  // Only a screen reader gets this, as it would not notice the new cards.
  const cards = say("dealt", { cards: puzzle.cards.join(", "), target: puzzle.target });
  $("#message").prepend(element("span", { className: "spoken" }, cards));
}

function pickCard(place) {
  if (hasWon()) return;
  if (round.op && place !== round.place) return makeMove(round.op, [round.place, place]);
  Object.assign(round, { place: place === round.place ? null : place, op: null });
  draw();
}

function pickOperator(op) {
  if (hasWon()) return;
  if (round.place === null) return draw(say("card_first"), "bad");
  if (game.operators[op].unary) return makeMove(op, [round.place]);
  round.op = op === round.op ? null : op;
  draw();
}

function makeMove(op, places) {
  const made = move(position(), op, places);
  if (made.fault) return draw(say(made.fault), "bad");
  round.moves.push(made);
  Object.assign(round, { place: places.at(-1), op: null });
  const [from, to] = [places[0], round.place].map((place) => $("#tiles").children[place]);
  from.style.setProperty(
    "--to",
    `${to.offsetLeft - from.offsetLeft}px ${to.offsetTop - from.offsetTop}px`,
  );
  const { id, target } = round.puzzle;
  if (hasWon()) {
    if (!round.shown && !saved.solved.includes(id)) saved.solved.push(id);
    remember();
    draw(say("won", { answer: `${made.after[round.place].text} = ${numberText(target)}` }), "won");
    $("#next").focus({ preventScroll: true });
  } else if (made.after.filter(Boolean).length === 1 && legalMoves(made.after).length === 0) {
    draw(say("missed", { value: numberText(made.value), target: numberText(target) }), "bad");
  } else {
    draw(made.value === target ? say("use_all") : undefined);
  }
}

function undo() {
  round.moves.pop();
  Object.assign(round, { place: null, op: null });
  draw();
}

/** The stored hint at the start. Later, a way on from wherever the player has got to. */
function hint() {
  if (hasWon()) return;
  const { steps, target } = round.puzzle;
  const started = round.moves.length > 0;
  const stored = (each) => each.op === "join" || steps.some((step) => isSameStep(step, each));
  const step = started
    ? (winningMove(position(), target, stored) ?? winningMove(position(), target))
    : round.puzzle.hint;
  if (!step) return draw(say("dead_end", { target: numberText(target) }), "bad");
  Object.assign(round, { place: null, op: null });
  draw(say(started ? "go_on_with" : "start_with", { step: stepText(step) }), "hint");
}

function show() {
  round.shown = true;
  const { solutions, target } = round.puzzle;
  draw(`${solutions[0]} = ${numberText(target)}`, "hint");
}

function draw(message, tone = "") {
  const suits = suitsOf(round.puzzle.cards);
  for (const [place, tile] of position().entries()) {
    const button = $("#tiles").children[place];
    if (tile)
      drawCard(button, tile.value, { suit: suits[place], working: tile.precedence && tile.text });
    button.disabled = !tile;
    button.ariaPressed = place === round.place;
  }
  for (const button of $("#operators").children) button.ariaPressed = button.value === round.op;
  for (const input of $("#levels").elements) input.checked = input.value === saved.level;
  const awaited = round.op ? "pick_another" : round.place === null ? "pick_card" : "pick_operator";
  $("#message").textContent = message ?? say(awaited);
  $("#play").dataset.tone = hasWon() ? "won" : tone;
  $("#undo").ariaDisabled = round.moves.length === 0;
  drawWorking((round.shown ? round.puzzle.steps : round.moves).map(stepText));
  const solved = new Set(saved.solved);
  const pool = pools.get(saved.level);
  const score = { value: pool.filter((id) => solved.has(id)).length, max: pool.length };
  Object.assign($("#score progress"), score);
  $("#score span").textContent = say("score", score);
}

/** Lines that are there already stay, so that a screen reader says only what is new. */
function drawWorking(lines) {
  const stale = [...$("#working").children].filter((item, i) => item.textContent !== lines[i]);
  if (stale.length) $("#working").replaceChildren();
  $("#working").append(...items(lines.slice($("#working").children.length)));
}

/** The places of the tiles that could be picked now, and whose digits pass a test. */
const placesWhere = (test) =>
  position().flatMap((tile, place) =>
    tile && !(round.op && place === round.place) && test(tile.value.replace("-", ""))
      ? [place]
      : [],
  );

function forgetTyped() {
  clearTimeout(typing.timer);
  typing = { digits: "" };
}

function pickTyped() {
  const places = placesWhere((digits) => digits === typing.digits);
  forgetTyped();
  if (places.length && !(places.length === 1 && places[0] === round.place)) {
    pickCard(places.find((place) => place > (round.place ?? -1)) ?? places[0]);
  }
}

function onKey(event) {
  if ($("#play").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (/^\d$/.test(key)) {
    clearTimeout(typing.timer);
    typing = { digits: typing.digits + key, timer: setTimeout(pickTyped, TYPING_PAUSE) };
    // After a 1, wait only if a 12 or the like is on the table.
    const longer = new RegExp(`^${typing.digits}\\d+$`);
    if (placesWhere((digits) => longer.test(digits)).length === 0) pickTyped();
    return;
  }
  const op = playableOps.find((each) => game.operators[each].keys.includes(key));
  if (!op && !SHORTCUTS[key] && !(key === "enter" && typing.digits)) return;
  event.preventDefault();
  pickTyped();
  if (op) pickOperator(op);
  else if (SHORTCUTS[key]) $(SHORTCUTS[key]).click();
}

export function startPlay() {
  for (const level of levels) {
    const onchange = () => {
      saved.level = level;
      deal();
    };
    const input = element("input", { type: "radio", name: "level", value: level, onchange });
    $("#levels").append(element("label", {}, input, say(level)));
  }
  $("#levels").hidden = levels.length === 0;
  for (const op of playableOps) {
    const properties = {
      value: op,
      ariaLabel: words.operators[op],
      onclick: () => pickOperator(op),
    };
    const button = element("button", properties, game.operators[op].sign);
    button.title = `${words.operators[op]} [${game.operators[op].keys.join(" ")}]`;
    $("#operators").append(button);
  }
  if (unplayableOps.length) {
    const actions = unplayableOps.map((op) => words.operators[op]).join(words.or);
    $("#rules").append(...items([say("not_in_play", { actions })]));
  }
  for (const [id, onclick] of Object.entries({ undo, hint, show, next: deal })) {
    $(`#${id}`).addEventListener("click", onclick);
  }
  document.addEventListener("keydown", onKey);
  const { current, level, solved } = saved;
  const unfinished = pools.get(level).includes(current) && !solved.includes(current);
  if (unfinished) playPuzzle(puzzleWithId(current));
  else deal();
}

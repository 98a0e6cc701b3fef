// Play: deal a puzzle, and merge its cards until the target is made.
import {
  choices,
  firstPool,
  nextPuzzle,
  poolOf,
  pools,
  scoreIn,
  unfinishedPuzzle,
} from "./dealing.js";
import { firstMove, game, numberText, playableOps, rules, stepOf } from "./game.js";
import { remember, rememberAs } from "./progress.js";
import { Searcher } from "./searcher.js";
import { $, dotted, drawCard, element, items, say, stepText, suitsOf, words } from "./show.js";
import { dealt, distance, isFinished, move, placesOf, resultsOf, tileOf } from "./table.js";

const hinter = new Searcher();
let pool;

/**
 * The `puzzle` in play and the `moves` made; the `place` and `op` chosen; the `nearest` result so
 * far; the `advice` on this position; and whether a solution is `shown`.
 */
let round;

const position = () => round.moves.at(-1)?.after ?? dealt(round.puzzle.cards);
const hasWon = () =>
  round.moves.length > 0 &&
  resultsOf(position()).some((tile) => tile.value === round.puzzle.target);

function deal() {
  const { puzzle, again } = nextPuzzle(pool, round?.puzzle.id);
  playPuzzle(puzzle, again ? say("all_dealt") : undefined);
}

export function playPuzzle(puzzle, message) {
  round = { puzzle, moves: [], nearest: null, shown: false };
  startPosition(null);
  if (pools.has(poolOf(puzzle))) pool = poolOf(puzzle);
  if (pools.get(pool).includes(puzzle.id)) {
    rememberAs("seen", puzzle.id);
    remember({ current: puzzle.id, level: pool });
  }
  const tiles = puzzle.cards.map((_, place) =>
    element("button", {
      className: "card",
      onclick: () => pickCard(place),
      style: `--place: ${place}`,
    }),
  );
  $("#tiles").replaceChildren(...tiles);
  $("#tiles").dataset.size = tiles.length;
  const goal = element("b", {}, numberText(puzzle.target));
  const [before, after] = say("make", { target: "\n" }).split("\n");
  $("#goal").replaceChildren(before, goal, after);
  $("#solution ol").replaceChildren(...items(puzzle.steps.map(stepText)));
  draw(message);
  drawScore();
  // Only a screen reader gets this, as it would not notice the new cards.
  const cards = say("dealt", { cards: puzzle.cards.join(", "), target: puzzle.target });
  $("#message").prepend(element("span", { className: "spoken" }, cards));
}

/** Nothing that was chosen or advised holds once the tiles have changed. */
function startPosition(place) {
  hinter.cancel();
  Object.assign(round, { place, op: null, advice: null });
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
  if (rules.operators[op].unary) return makeMove(op, [round.place]);
  round.op = op === round.op ? null : op;
  draw();
}

function makeMove(op, places) {
  const made = move(position(), op, places);
  if (made.fault) {
    // Else the first card of the next move would finish this one.
    Object.assign(round, { place: null, op: null });
    return draw(say(made.fault), "bad");
  }
  round.moves.push(made);
  startPosition(places.at(-1));
  const [from, to] = [places[0], round.place].map((place) => $("#tiles").children[place]);
  from.style.setProperty(
    "--to",
    `${to.offsetLeft - from.offsetLeft}px ${to.offsetTop - from.offsetTop}px`,
  );
  const { id, target } = round.puzzle;
  const { value } = made.step;
  noteNearest();
  if (hasWon()) {
    if (!round.shown) rememberAs("solved", id);
    drawScore();
    const { text } = made.after.tiles[round.place];
    advise(say("won", { answer: `${text} = ${numberText(target)}` }), "won");
    $("#next").focus({ preventScroll: true });
  } else if (isFinished(made.after)) {
    advise(say("missed", { value: numberText(value), target: numberText(target) }), "bad");
  } else {
    draw(value === target ? say("use_all") : undefined);
  }
}

function noteNearest() {
  const { cards, target } = round.puzzle;
  for (const { value } of [dealt(cards), position()].flatMap(resultsOf)) {
    if (value.includes("/")) continue;
    if (round.nearest === null || distance(value, target) < distance(round.nearest, target)) {
      round.nearest = value;
    }
  }
}

function undo() {
  round.moves.pop();
  startPosition(null);
  draw();
}

/** It stays while the player picks the cards that it names, which are in `places`. */
function advise(message, tone, places = []) {
  round.advice = { message, tone, places };
  draw();
}

const tilesIn = (way) => (way.op ? way.operands.flatMap(tilesIn) : [way]);

/** A way on from wherever the player has got to. */
function hint() {
  if (hasWon()) return;
  startPosition(null);
  const { hint: start, target } = round.puzzle;
  const atStart = round.moves.length === 0;
  const suggest = (step, places) =>
    advise(say(atStart ? "start_with" : "go_on_with", { step: stepText(step) }), "hint", places);
  // A stored hint does not say which cards take a point, nor which of two equal ones in a row.
  const named = placesOf(position(), start.operands.map(tileOf));
  if (atStart && !rules.ordered && !named.includes(-1)) return suggest(start, named);
  advise(say("searching"), "busy");
  hinter.ask({ position: position(), target }, ({ verdict, way }) => {
    if (way) {
      const [first, tiles] = [firstMove(way), tilesIn(way)];
      const places = placesOf(position(), tiles);
      const taken = first.operands.map((tile) => places[tiles.indexOf(tile)]);
      suggest(stepOf(first), taken);
    } else if (atStart) suggest(start);
    else if (verdict === "no") advise(say("dead_end", { target: numberText(target) }), "bad");
    else advise(say("no_hint", { target: numberText(target) }), "");
  });
}

function show() {
  round.shown = true;
  if (hasWon()) return draw();
  const { solutions, target } = round.puzzle;
  const answer = `${solutions[0]} = ${numberText(target)}`;
  hinter.cancel();
  advise(round.moves.length ? say("from_the_start", { answer }) : answer, "hint");
}

function draw(message, tone = "") {
  const awaited = round.op ? "pick_another" : round.place === null ? "pick_card" : "pick_operator";
  const advice = round.advice ?? { message: say(awaited), tone: "", places: [] };
  const suits = suitsOf(round.puzzle.cards);
  for (const [place, tile] of position().tiles.entries()) {
    const button = $("#tiles").children[place];
    if (tile) {
      const isResult = tile.precedence || tile.numeral?.includes(".");
      drawCard(button, tile.value, { suit: suits[place], working: isResult && tile.text });
    }
    button.disabled = !tile;
    button.ariaPressed = place === round.place;
    button.toggleAttribute("data-hinted", advice.places.includes(place));
    const isPartner = tile && round.op && place !== round.place;
    const fault = isPartner && move(position(), round.op, [round.place, place]).fault;
    button.toggleAttribute("data-refused", Boolean(fault));
  }
  for (const button of $("#operators").children) button.ariaPressed = button.value === round.op;
  for (const button of $("#levels").elements) {
    button.ariaPressed = button.value === poolOf(round.puzzle);
  }
  $("#message").replaceChildren(element("span", {}, ...dotted(message ?? advice.message)));
  $("#play").dataset.tone = message ? tone : advice.tone;
  $("#play").ariaBusy = advice.tone === "busy";
  $("#undo").ariaDisabled = round.moves.length === 0;
  $("#solution").hidden = !round.shown;
  drawNearest();
  drawWorking(round.moves.map((made) => stepText(made.step)));
}

function drawNearest() {
  const { nearest, puzzle } = round;
  const away = nearest === null ? 0n : distance(nearest, puzzle.target);
  const text = away ? say("nearest_so_far", { value: numberText(nearest), away }) : "";
  if ($("#nearest").textContent !== text) $("#nearest").textContent = text;
}

/** Lines that are there already stay, so that a screen reader says only what is new. */
function drawWorking(lines) {
  const stale = [...$("#working").children].filter((item, i) => item.textContent !== lines[i]);
  if (stale.length) $("#working").replaceChildren();
  $("#working").append(...items(lines.slice($("#working").children.length)));
}

function drawScore() {
  const score = scoreIn(pool);
  Object.assign($("#score progress"), score);
  $("#score span").textContent = say("score", score);
}

function addPoolButtons() {
  const byTiles = game.large_tiles.length > 0;
  $("#levels").ariaLabel = say(byTiles ? "large_tiles" : "level");
  $("#levels").hidden = choices.length === 0;
  if (byTiles) $("#levels").append(element("span", {}, say("large_tiles")));
  for (const value of choices) {
    const onclick = () => {
      if (value === poolOf(round.puzzle)) return;
      pool = value;
      deal();
    };
    $("#levels").append(element("button", { value, onclick }, byTiles ? value : say(value)));
  }
}

export function startPlay() {
  addPoolButtons();
  for (const op of playableOps) {
    const { sign, keys } = rules.operators[op];
    const button = element(
      "button",
      { value: op, onclick: () => pickOperator(op) },
      ...dotted(sign),
    );
    button.ariaLabel = words.operators[op];
    button.title = `${words.operators[op]} [${keys.join(" ")}]`;
    $("#operators").append(button);
  }
  for (const [id, onclick] of Object.entries({ undo, hint, show, next: deal })) {
    $(`#${id}`).addEventListener("click", onclick);
  }
  // Where any result may be the last, as in Countdown, a near miss is worth knowing.
  $("#nearest").hidden = !rules.subsets && !game.large_tiles.length;
  addEventListener("storage", drawScore);
  pool = firstPool();
  const unfinished = unfinishedPuzzle(pool);
  if (unfinished) playPuzzle(unfinished);
  else deal();
}

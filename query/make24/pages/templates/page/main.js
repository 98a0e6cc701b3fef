// Puts the page in its language, starts both views, and shows the one that the address names.
import { isKnownOp } from "./arithmetic.js";
import { canPlay } from "./dealing.js";
import { game, playableOps, rules } from "./game.js";
import { startKeys } from "./keys.js";
import { showLookup, startLookup } from "./lookup.js";
import { startPlay } from "./play.js";
import { $, items, language, say, words } from "./show.js";

function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const looking = fields.has("hand") || !canPlay;
  if (looking === $("#lookup").hidden) scrollTo(0, 0);
  for (const [view, shown] of Object.entries({ lookup: looking, play: !looking })) {
    $(`#${view}`).hidden = !shown;
    $(`#to-${view}`).ariaCurrent = shown ? "page" : null;
  }
  if (looking) showLookup(fields);
}

/** A page that is scrolled would slide under the finger if it got shorter. */
function holdScroll() {
  const { scrollTop, clientHeight, scrollHeight } = document.documentElement;
  const bottom = Math.min(scrollTop + clientHeight, scrollHeight);
  document.body.style.minHeight = scrollTop > 0 ? `${bottom}px` : "";
}

function writeHelp() {
  $("#rules").append(...items(words.rules));
  const unplayable = Object.keys(rules.operators).filter((op) => !isKnownOp(op));
  if (unplayable.length) {
    const actions = unplayable.map((op) => words.operators[op]).join(words.or);
    $("#rules").append(...items([say("not_in_play", { actions })]));
  }
  const keys = playableOps.map((op) => {
    const { sign, keys } = rules.operators[op];
    return say("key_for", { sign, key: keys[0].toUpperCase() });
  });
  const help = [say("keys_tiles"), say("keys_arrows"), keys.join(words.comma), say("keys_actions")];
  $("#keys").append(...items(help));
  $("#controls").hidden = !canPlay;
  $("#sample").hidden = !game.sampled_from || !canPlay;
  if (game.sampled_from) {
    const counts = [Object.keys(game.puzzles).length, game.sampled_from];
    const [count, total] = counts.map((each) => each.toLocaleString("en"));
    $("#sample").textContent = say("sample", { count, total });
  }
}

document.documentElement.lang = language;
document.title = $("h1").textContent = words.title;
document.body.dataset.size = game.size;
document.body.toggleAttribute("data-ordered", rules.ordered);
for (const each of document.querySelectorAll("[data-say]")) {
  each.textContent = say(each.dataset.say);
}
writeHelp();
$("nav").hidden = !canPlay;
startLookup();
if (canPlay) {
  startPlay();
  startKeys();
}
for (const type of ["click", "input"]) addEventListener(type, holdScroll, { capture: true });
addEventListener("hashchange", followAddress);
followAddress();

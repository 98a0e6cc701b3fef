"""One web page in which to look up any hand of a game, and to play. It works offline."""

import re
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any

from make24.exporting.conditions import LEVEL_CONDITIONS
from make24.pages.holding import Holding, held_puzzles, large_tiles
from make24.pages.rendering import HtmlFile
from make24.pages.wording import (
    DOT_ABOVE,
    LANGUAGES,
    Words,
    rules_in_words,
    school_notation,
    sign_of,
)
from make24.storage.store import Store
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import Rules
from make24_engine.progress import Progress
from make24_engine.spec import DEFAULT_TARGET, Spec, deck_of

# Each script imports only from those before it. The first two also run in the worker.
_SOLVER = ("arithmetic", "search")
_VIEWS = (
    *("game", "table", "searcher", "reading", "progress", "dealing"),
    *("show", "play", "keys", "lookup", "main"),
)
# For the operators that have no sign of their own, or none that is on a keyboard.
_BUTTONS = {"neg": "±", "join": "1‿2", "dot": ".1", "recur": f".1{DOT_ABOVE}"}
_KEYS = {"dfact": ["d"], "sqrt": ["r"], "neg": ["m"], "join": ["j"], "dot": ["."], "recur": ["~"]}
_MOST_KEYPAD_CARDS = 40


def write_page(
    store: Store, file: HtmlFile, *, title: str | None, where: str | None, progress: Progress
) -> Path:
    spec = store.spec
    held = held_puzzles(store, where, progress)
    words = {each: _words(spec, held.targets, Words(each), title) for each in LANGUAGES}
    path = file.write(
        "page.html",
        lang="en",
        title=words["en"]["title"],
        needs_script={each: words[each].pop("needs_script") for each in LANGUAGES},
        # A phone's pad of digits has no minus sign.
        target_keyboard="text" if held.targets[0] < 0 else "numeric",
        game=_game(spec, held, where) | {"words": words, "puzzles": held.entries},
        solver=_script(_SOLVER),
        script=_script(_VIEWS),
    )
    if held.sampled_from:
        progress.say(_sample_note(len(held.entries), held.sampled_from))
    return path


def rules_for_scripts(rules: Rules) -> dict[str, Any]:
    return {
        "operators": {op: _operator(op) for op in rules.operators},
        "whole": rules.whole,
        "subsets": rules.subsets,
        "ordered": rules.ordered,
    }


def _sample_note(count: int, total: int) -> str:
    if not count:
        return (
            f"The page holds none of the {total:,} puzzles: they are too many, and none can be "
            "played. It searches for any that is looked up."
        )
    return (
        f"The page holds a sample of {count:,} out of {total:,} puzzles, to play from. "
        "It searches for any other that is looked up."
    )


def _game(spec: Spec, held: Holding, where: str | None) -> dict[str, Any]:
    cards = deck_of(spec).values
    return {
        "rules": rules_for_scripts(spec.rules),
        "size": spec.size,
        "cards": [str(card) for card in cards] if len(cards) <= _MOST_KEYPAD_CARDS else [],
        "card_range": [str(cards[0]), str(cards[-1])],
        "playing_cards": cards[0] >= 1 and cards[-1] <= 13,
        "large_tiles": [str(card) for card in large_tiles(spec)],
        "target": str(DEFAULT_TARGET if DEFAULT_TARGET in held.targets else held.targets[0]),
        "several_targets": len(held.targets) > 1,
        "levels": [*LEVEL_CONDITIONS],
        "all_solutions": spec.solutions == "all",
        "sampled_from": held.sampled_from,
        "storage_key": f"make24-{zlib.crc32(ascii((str(spec), where)).encode()):08x}",
    }


def _operator(op: str) -> dict[str, Any]:
    row = OPERATORS[op]
    keys = [each for each in (op, *row.spellings) if len(each) == 1]
    return school_notation(op)._asdict() | {
        "sign": _BUTTONS.get(op, sign_of(op)),
        "keys": _KEYS.get(op, []) + keys,
        "unary": row.arity == 1 or op in ("dot", "recur"),
        "commutes": row.commutes,
        "cost": row.cost,
    }


def _words(spec: Spec, targets: list[int], say: Words, title: str | None) -> dict[str, Any]:
    return {
        **say.tables["all"],
        **say.tables["page"],
        "title": say.title(targets) if title is None else title,
        "rules": rules_in_words(spec.rules, say),
        "operators": {op: say.operator(op) for op in spec.rules.operators},
    }


def _script(names: tuple[str, ...]) -> str:
    """Modules as one script, since a page that is one file can import nothing."""
    folder = files("make24.pages") / "templates" / "page"
    text = "".join((folder / f"{name}.js").read_text(encoding="utf-8") for name in names)
    joined = re.sub(r"(?m)^import [^;]*;\n|^export ", "", text)
    # Without comments and indents, the classic page stays under 200 kB.
    return re.sub(r"(?ms)^ *(?://.*?\n|/\*\*.*?\*/\n)?", "", joined)

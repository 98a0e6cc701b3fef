"""One web page that holds a database's puzzles, to look up and to play. It works offline."""

import re
import zlib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from make24.analysis.functions import EngineSession
from make24.exporting.conditions import LEVEL_CONDITIONS
from make24.pages.puzzles import (
    ShownPuzzle,
    puzzles_where,
    require_columns,
)
from make24.pages.rendering import HtmlFile
from make24.pages.wording import (
    LANGUAGES,
    Words,
    rules_in_words,
    school_notation,
    school_text,
    sign_of,
)
from make24.solving.sources import unstored_solutions
from make24.storage.session import BOUNDED_MEMORY, Session
from make24.storage.store import Store
from make24_engine.errors import QueryError
from make24_engine.game.cards import hand_text
from make24_engine.game.expression import Expression
from make24_engine.game.operators import OPERATORS
from make24_engine.game.rules import Rules
from make24_engine.game.working import arranged, as_written, first_move, moves_in
from make24_engine.progress import Progress
from make24_engine.spec import DEFAULT_TARGET, Spec, deck_of

_MOST_PUZZLES_ON_A_PAGE = 200_000
_MOST_SOLUTIONS_ON_A_PAGE = 400_000

# Each script imports only from those before it.
_SCRIPTS = ("game.js", "show.js", "play.js", "lookup.js")
# For the operators that have no sign of their own, or none that is on a keyboard.
_BUTTONS = {"neg": "±", "join": "1‿2"}
_KEYS = {"dfact": ["d"], "sqrt": ["r"], "neg": ["m"], "join": ["j"]}


def write_page(
    store: Store, file: HtmlFile, *, title: str | None, where: str | None, progress: Progress
) -> Path:
    spec = store.spec
    with EngineSession(store, memory=BOUNDED_MEMORY) as session:
        count = _checked_count(session, store, where)
        entries = {}
        held_targets = set()
        with progress.bar(count, "puzzles", delay=2) as bar:
            for puzzle, solutions in _held(session, store, where):
                key = f"{hand_text(puzzle.cards)}={puzzle.target}"
                entries[key] = _entry(puzzle, solutions, spec.rules)
                held_targets.add(puzzle.target)
                bar.update()
    targets = sorted(held_targets)
    words = {each: _words(spec, targets, Words(each), title) for each in LANGUAGES}
    return file.write(
        "page.html",
        lang="en",
        title=words["en"]["title"],
        game=_game(spec, targets, where) | {"words": words, "puzzles": entries},
        script=_script(),
    )


def _checked_count(session: Session, store: Store, where: str | None) -> int:
    with puzzles_where(where) as source:
        _, [(puzzles, solutions)] = session.rows(f"SELECT count(*), sum(n_solutions) FROM {source}")
    if not puzzles:
        require_columns(store, where)
        raise QueryError(f"No puzzle of {store.name} meets --where. Loosen it.")
    if puzzles > _MOST_PUZZLES_ON_A_PAGE or (solutions or 0) > _MOST_SOLUTIONS_ON_A_PAGE:
        size = f"{puzzles:,} puzzles"
        if solutions:
            size += f" and {solutions:,} solutions"
        targets = store.spec.target_values
        example = f"target = {targets[0]}" if len(targets) > 1 else "list_max(cards) <= 10"
        raise QueryError(
            f"Too much for one page: {size}, where a page takes {_MOST_PUZZLES_ON_A_PAGE:,} "
            f"puzzles and {_MOST_SOLUTIONS_ON_A_PAGE:,} solutions. Choose fewer with --where, "
            f'like --where "{example}".'
        )
    return int(puzzles)


def _held(
    session: Session, store: Store, where: str | None
) -> Iterator[tuple[ShownPuzzle, list[str]]]:
    """Each puzzle, with its solutions as they are printed."""
    if store.spec.solutions == "all":
        listed = (
            "SELECT list(expression ORDER BY rank) FROM solutions "
            "WHERE hand_id = held.hand_id AND target = held.target"
        )
    else:
        listed = "SELECT [solution] WHERE solvable"
    with puzzles_where(where) as source:
        _, stream = session.rows(
            f"SELECT cards, target, solvable, difficulty, ({listed}) FROM {source} AS held "
            "ORDER BY hand_id, target"
        )
    rows = list(stream)
    unstored = unstored_solutions(
        store, ((tuple(cards), target) for cards, target, solvable, *_ in rows if solvable)
    )
    for cards, target, _, difficulty, stored in rows:
        hand = tuple(cards)
        texts = [unstored[hand, target]] if (hand, target) in unstored else stored
        checked = [store.checked(text, hand, target) for text in texts or ()]
        first = arranged(checked[0], hand, store.spec.rules) if checked else None
        solutions = [school_text(as_written(text, hand, store.spec.rules)) for text in checked]
        yield ShownPuzzle(hand, target, first, difficulty=difficulty), solutions


def _entry(puzzle: ShownPuzzle, solutions: list[str], rules: Rules) -> list[object]:
    """What `puzzleOf` in game.js reads. Numbers are text, as JavaScript's own would round."""
    if puzzle.solution is None:
        return []
    moves = list(moves_in(puzzle.solution))
    working = ",".join(f"{move.op} {move.value} {_operands(move)}" for move in moves)
    start = first_move(puzzle.solution, rules)
    hint = moves.index(start) if start else 0
    entry: list[object] = [",".join(solutions), working, hint]
    if puzzle.level:
        entry += [list(LEVEL_CONDITIONS).index(puzzle.level), puzzle.difficulty]
    return entry


def _operands(move: Expression) -> str:
    """For a numeral with a point, its text, as its cards do not say where the point is."""
    if move.has_point:
        return school_text(move)
    return hand_text(each.value for each in move.operands)


def _game(spec: Spec, targets: list[int], where: str | None) -> dict[str, Any]:
    cards = deck_of(spec).values
    return spec.rules.flags() | {
        "size": spec.size,
        "cards": [str(card) for card in cards],
        "playing_cards": cards[0] >= 1 and cards[-1] <= 13,
        "targets": [str(target) for target in targets],
        "target": str(DEFAULT_TARGET if DEFAULT_TARGET in targets else targets[0]),
        "operators": {op: _operator(op) for op in spec.rules.operators},
        "levels": [*LEVEL_CONDITIONS],
        "all_solutions": spec.solutions == "all",
        "storage_key": f"make24-{zlib.crc32(ascii((str(spec), where)).encode()):08x}",
    }


def _operator(op: str) -> dict[str, Any]:
    row = OPERATORS[op]
    keys = [each for each in (op, *row.spellings) if len(each) == 1]
    return school_notation(op)._asdict() | {
        "sign": _BUTTONS.get(op, sign_of(op)),
        "keys": keys + _KEYS.get(op, []),
        "unary": row.arity == 1,
        "commutes": row.commutes,
    }


def _words(spec: Spec, targets: list[int], say: Words, title: str | None) -> dict[str, Any]:
    return {
        **say.tables["all"],
        **say.tables["page"],
        "title": say.title(targets) if title is None else title,
        "rules": rules_in_words(spec.rules, say),
        "operators": {op: say.operator(op) for op in spec.rules.operators},
    }


def _script() -> str:
    """The scripts as one module, since a page that is one file can import nothing."""
    folder = files("make24.pages") / "templates" / "page"
    text = "".join((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    return re.sub(r"(?m)^import [^;]*;\n|^export ", "", text)

"""A sheet of puzzles to print, with its answer key."""

from pathlib import Path

from make24.pages.page import page_path, write_page
from make24.pages.puzzles import LEVEL_CONDITIONS, lacks_difficulty, solved_puzzles
from make24.pages.wording import counted, printed, rules_in_words
from make24.storage.locations import PathText
from make24.storage.session import BOUNDED_MEMORY, Session, guarded
from make24.storage.store import Store
from make24.storage.views import VIEWS
from make24_engine.errors import InputError, QueryError
from make24_engine.game.cards import parse_integer

DEFAULT_COUNT = 10
MAX_COUNT = 500


def write_worksheet(
    store: Store,
    file: PathText,
    *,
    count: int = DEFAULT_COUNT,
    level: str | None = None,
    seed: int = 0,
    title: str | None = None,
    where: str | None = None,
    force: bool = False,
) -> Path:
    """Write `count` different solvable puzzles, easiest first where they have a difficulty."""
    count, seed = parse_integer(count, "count"), parse_integer(seed, "seed")
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"--count {count} is out of range: a sheet has 1 to {MAX_COUNT} puzzles.")
    path = page_path(file, force=force)
    conditions = "solvable" if level is None else f"solvable AND {_of_level(store, level)}"
    with Session(store, memory=BOUNDED_MEMORY) as session:
        source = "puzzles" if where is None else _meeting(session, where)
        # Unlike DuckDB's hash() and its sampling, MD5 is the same in every version, on any cores.
        query = (
            f"SELECT cards, target FROM {source} WHERE {conditions} "
            f"ORDER BY md5(concat_ws(':', {seed}, hand, target)) LIMIT {count}"
        )
        puzzles = solved_puzzles(session, store, query)
    if len(puzzles) < count:
        raise QueryError(_too_few(store, len(puzzles), count, level, where))
    targets = {puzzle.target for puzzle in puzzles}
    goal = printed(*targets) if len(targets) == 1 else "the target"
    return write_page(
        path,
        "worksheet.html",
        force=force,
        title=f"Make {goal}" if title is None else title,
        goal=goal,
        rules=rules_in_words(store.spec),
        puzzles=sorted(puzzles, key=lambda puzzle: puzzle.difficulty or 0),
        # Two lines hold a small hand's steps, and let the default sheet fit one page.
        working_lines=2 if store.spec.size <= 4 else store.spec.size - 1,
        seed=seed,
        database=store.name,
    )


def _of_level(store: Store, level: str) -> str:
    if level not in LEVEL_CONDITIONS:
        raise InputError(f"--level is easy, medium or hard, not {level!r}.")
    if lack := lacks_difficulty(store, "--level"):
        raise QueryError(f"{lack} Leave it out, and choose puzzles with --where.")
    return LEVEL_CONDITIONS[level]


def _meeting(session: Session, where: str) -> str:
    """In a query of its own, the user's condition cannot spill over into ours."""
    query = f"FROM puzzles WHERE {where}"
    try:
        session.relation(query)
    except QueryError as error:
        raise QueryError(
            f"--where cannot be used: {str(error).splitlines()[0]}\n"
            f"It takes a condition on the columns {', '.join(VIEWS['puzzles'])}."
        ) from None
    return f"({guarded(query)})"


def _too_few(store: Store, found: int, count: int, level: str | None, where: str | None) -> str:
    filters = [f"--level {level}"] * bool(level) + ["--where"] * bool(where)
    fixes = ["lower --count"] * bool(found) + ["loosen the filter"] * bool(filters)
    matching = f" for {' and '.join(filters)}" if filters else ""
    advice = f"{' or '.join(fixes) or 'use another --db'}.".capitalize()
    return (
        f"Too few puzzles: {store.name} has {counted(found, 'solvable puzzle')}{matching}, "
        f"and --count is {count}. {_empty_column(store, where or '') or advice}"
    )


def _empty_column(store: Store, where: str) -> str | None:
    """Why a column that the condition names is NULL throughout, if one is."""
    if "n_solutions" in where.lower() and store.spec.solutions != "all":
        return store.lacks_solutions("The column n_solutions")
    if "difficulty" in where.lower():
        return lacks_difficulty(store, "The column difficulty")
    return None

"""A page of numbers and charts about a database."""

from base64 import b64encode
from importlib import import_module
from pathlib import Path
from typing import Any

from make24.pages import findings
from make24.pages.page import page_path, write_page
from make24.pages.puzzles import lacks_difficulty
from make24.pages.wording import rules_in_words
from make24.statistics import stats
from make24.storage.locations import PathText
from make24.storage.session import BOUNDED_MEMORY, Session
from make24.storage.store import Store
from make24_engine.errors import MissingExtraError


def write_report(
    store: Store, file: PathText, *, title: str | None = None, force: bool = False
) -> Path:
    try:
        import_module("matplotlib")
    except ImportError:
        raise MissingExtraError.naming("plot", "The report") from None
    path = page_path(file, force=force)
    with Session(store, memory=BOUNDED_MEMORY) as session:
        found = _findings(session, store)
    return write_page(
        path,
        "report.html",
        force=force,
        title=f"Report on {store.name}" if title is None else title,
        spec=store.spec,
        rules=rules_in_words(store.spec),
        chart=_chart,
        **found,
    )


def _findings(session: Session, store: Store) -> dict[str, Any]:
    """What this database can tell. The page explains each finding that is absent."""
    spec = store.spec
    totals = stats(session, spec, by=None, target=None)
    found: dict[str, Any] = {
        "totals": totals,
        "lacks_difficulty": lacks_difficulty(store, "Ranking puzzles by difficulty"),
    }
    if len(spec.target_values) > 1:
        found["targets"] = findings.target_shares(session, spec)
        found["best"], found["worst"] = findings.best_and_worst_targets(session)
        found["misses"] = findings.most_misses(session)
    else:
        found["unsolvable"] = findings.unsolvable_hands(session)
    if spec.size > 1:
        found["pairs"] = findings.pair_shares(session, spec)
    if totals.solvable and totals.solution_counts:
        found["counts"] = findings.solution_spread(session, max(totals.solution_counts))
    if totals.solvable and not found["lacks_difficulty"]:
        found["difficulties"] = findings.difficulties(session)
        found["hardest"] = findings.hardest_puzzles(session, store)
    return found


def _chart(name: str, data: object) -> str:
    """The chart of that name, as an address that holds the picture itself."""
    from make24.pages import charts

    svg = charts.picture(getattr(charts, name), data)
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"

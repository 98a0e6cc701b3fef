"""A page of numbers and charts about a database."""

from pathlib import Path
from typing import Any

from make24.analysis.statistics import stats
from make24.pages import findings
from make24.pages.rendering import HtmlFile
from make24.pages.wording import Words, rules_in_words
from make24.storage.session import BOUNDED_MEMORY, Session
from make24.storage.store import Store
from make24_engine.errors import MissingExtraError
from make24_engine.game.difficulty import SCORED_SIZE


def write_report(store: Store, file: HtmlFile, *, title: str | None) -> Path:
    try:
        from make24.pages import charts
    except ImportError:
        raise MissingExtraError.naming("plot", "The report") from None
    with Session(store, memory=BOUNDED_MEMORY) as session:
        found = _findings(session, store)
    return file.write(
        "report.html",
        lang="en",
        title=f"Report on {store.name}" if title is None else title,
        spec=store.spec,
        rules=rules_in_words(store.spec.rules, Words("en")),
        charts=charts,
        **found,
    )


def _findings(session: Session, store: Store) -> dict[str, Any]:
    """What this database can tell. The page has a section for each finding that is here."""
    spec = store.spec
    totals = stats(session, spec, by=None, target=None)
    found: dict[str, Any] = {"totals": totals}
    several_targets = len(spec.target_values) > 1
    if several_targets:
        found["misses"] = findings.most_misses(session)
    else:
        found["unsolvable"] = findings.unsolvable_hands(session)
    if not totals.solvable:
        return found
    if several_targets:
        found["targets"] = findings.target_shares(session, spec)
        found["best"], found["worst"] = findings.best_and_worst_targets(session)
    if spec.size > 1 and spec.hands > 1:
        found["pairs"] = findings.pair_shares(session, spec)
    if totals.solution_counts:
        found["counts"] = findings.solution_spread(session, max(totals.solution_counts))
    if totals.solution_counts and spec.size == SCORED_SIZE:
        found["difficulties"] = findings.difficulties(session)
        found["hardest"] = findings.hardest_puzzles(session, store)
    return found

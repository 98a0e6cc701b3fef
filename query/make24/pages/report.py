"""A page of numbers and charts about a database."""

from pathlib import Path
from typing import Any

from make24.analysis.statistics import Stats, stats
from make24.analysis.tallies import NOTHING, Limits, Survey, with_tallies
from make24.pages import findings
from make24.pages.rendering import HtmlFile
from make24.pages.wording import Words, rules_in_words
from make24.solving.why import loosenings
from make24.storage.session import BOUNDED_MEMORY, Session
from make24.storage.store import Store
from make24_engine.errors import MissingExtraError
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.difficulty import SCORED_SIZE
from make24_engine.progress import Progress

_EFFORT = 5
"""A report is made once and read often, so its samples are larger than those of `stats`."""


def write_report(
    store: Store, file: HtmlFile, *, title: str | None, why: bool | None, progress: Progress
) -> Path:
    try:
        from make24.pages import charts
    except ImportError:
        raise MissingExtraError.naming("plot", "The report") from None
    with Session(store, memory=BOUNDED_MEMORY, scans=True) as session:
        totals = stats(session, store.spec, by=None, target=None)
        if why or why is None:
            limits = None if why else Limits.of(store.spec, effort=_EFFORT)
            survey = Survey(session, store.spec, None, limits, DEFAULT_TIMEOUT, progress)
            totals = with_tallies(totals, survey)
        found = _findings(session, store, totals)
    lack = store.lacks_solutions("A chart of solutions") if store.has_verdicts_alone else None
    return file.write(
        "report.html",
        lang="en",
        title=f"Report on {store.name}" if title is None else title,
        spec=store.spec,
        rules=rules_in_words(store.spec.rules, Words("en")),
        loosenings=loosenings(store.spec.rules),
        nothing=NOTHING,
        lack=lack,
        charts=charts,
        **found,
    )


def _findings(session: Session, store: Store, totals: Stats) -> dict[str, Any]:
    """What this database can tell. The page has a section for each finding that is here."""
    spec = store.spec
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

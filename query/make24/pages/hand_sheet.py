"""A sheet for one hand, with a line for each target, as in four fours and the Year Game."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from make24.options import Setup
from make24.pages.layout import SheetHeading, in_lines
from make24.pages.puzzles import ShownPuzzle
from make24.pages.rendering import HtmlFile
from make24.pages.wording import Words, number_text, rules_in_words
from make24.solving.reaching import reach
from make24_engine.errors import InputError
from make24_engine.game.cards import Cards, Hand
from make24_engine.game.rules import Rules
from make24_engine.game.working import arranged
from make24_engine.ranges import Numbers, parse_targets
from make24_engine.sizes import counted

MAX_TARGETS = 1000


class HandGame(NamedTuple):
    cards: Hand
    """In the order given, so that a year reads as one."""
    targets: tuple[int, ...]
    rules: Rules

    @classmethod
    def of(cls, cards: Cards, targets: Numbers | None, setup: Setup) -> "HandGame":
        in_order = replace(setup, rules=setup.rules.changed(ordered=True))
        try:
            hands, typed = in_order.as_typed(cards)
        except InputError as error:
            raise InputError(f"--hand: {error}") from None
        if len(hands) > 1:
            raise InputError("--hand needs one value for each card. Give a number for a wild one.")
        return cls(next(iter(hands)), _targets(targets, typed), setup.rules)


class HandAnswers(NamedTuple):
    puzzles: list[ShownPuzzle]
    notes: tuple[str, ...]

    @property
    def undecided(self) -> tuple[int, ...]:
        return tuple(each.target for each in self.puzzles if each.undecided)

    @property
    def impossible(self) -> tuple[int, ...]:
        return tuple(each.target for each in self.puzzles if not (each.solution or each.undecided))


def answers_to(game: HandGame, timeout: float | None) -> HandAnswers:
    found = reach(
        game.cards, targets=game.targets, rules=game.rules, timeout=timeout, progress=False
    )
    # A search that runs out of time before its first answer has no rows at all.
    decided = {row.target: row.solution for row in found.rows if row.solvable is not None}
    puzzles = []
    for target in game.targets:
        text = decided.get(target)
        solution = arranged(text, found.cards, game.rules) if text else None
        puzzles.append(ShownPuzzle(game.cards, target, solution, undecided=target not in decided))
    if not found.timed_out:
        return HandAnswers(puzzles, ())
    undecided = counted(len(game.targets) - len(decided), "target")
    advice = "a longer --timeout" if found.ran_out_of == "time" else "fewer cards or operators"
    note = f"The search ran out of {found.ran_out_of}, so the key has {undecided} as undecided."
    return HandAnswers(puzzles, (f"{note} Try {advice}.",))


def write_hand_sheet(
    html: HtmlFile, game: HandGame, answers: HandAnswers, say: Words, title: str | None
) -> Path:
    if title is None:
        title = _title(game.targets, say)
    rules = rules_in_words(game.rules, say)
    if len(game.targets) == 1:
        task = say("hand_task", target=number_text(game.targets[0]))
        warning = "target_may_be_impossible"
    else:
        task = say("hand_task_with_targets")
        warning = "targets_may_be_impossible"
    if answers.impossible or answers.undecided:
        rules.append(say(warning))
    heading = SheetHeading(title, label="", task=task, rules=rules, hand=game.cards)
    return html.write(
        "hand_sheet.html",
        lang=say.language,
        say=say,
        title=title,
        heading=heading,
        layout=in_lines(answers.puzzles, heading),
        puzzles=answers.puzzles,
        tally=_tally(answers, say),
    )


def _targets(asked: Numbers | None, setup: Setup) -> tuple[int, ...]:
    """Those asked for, or else the game's own."""
    if asked is not None and setup.target_is_given:
        raise InputError(f"--targets cannot be used with the target {setup.target}. Give just one.")
    if asked is not None:
        targets = parse_targets(asked)
    elif setup.spec and not setup.target_is_given:
        targets = setup.spec.target_values
    else:
        targets = (setup.target,)
    if len(targets) > MAX_TARGETS:
        raise InputError(
            f"A sheet takes at most {MAX_TARGETS:,} targets, not {len(targets):,}. "
            "Choose fewer with --targets."
        )
    return targets


def _title(targets: Sequence[int], say: Words) -> str:
    first, last = targets[0], targets[-1]
    if first < last and len(targets) == last - first + 1:
        return say("make_range", first=number_text(first), last=number_text(last))
    return say.title(targets)


def _tally(answers: HandAnswers, say: Words) -> str:
    impossible, undecided = len(answers.impossible), len(answers.undecided)
    total = len(answers.puzzles)
    sentences = [say("tally_made", count=total - impossible - undecided, total=total)]
    if impossible:
        sentences.append(say("tally_impossible", count=impossible))
    if undecided:
        sentences.append(say("tally_undecided", count=undecided))
    return " ".join(sentences)

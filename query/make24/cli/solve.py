import gc
from typing import Annotated, Any

from typer import Argument, Option

import make24
from make24.cli import file_options, options
from make24.cli.output import print_object, print_rows, say
from make24.cli.status import Status
from make24.solving.hand import Result, solve
from make24_engine.errors import InputError
from make24_engine.game.cards import hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.expression import parse


@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    cards: Annotated[
        list[str] | None, Argument(metavar="CARDS", help="Like 3 3 8 8, or A J Q K.")
    ] = None,
    target: options.Target = None,
    rules: options.Preset = None,
    db: options.OptionalDb = None,
    all: Annotated[bool, Option("--all", help="List each distinct solution.")] = False,
    forms: Annotated[bool, Option("--forms", help="List each form, padded ones too.")] = False,
    steps: Annotated[bool, Option("--steps", help="Show the working, a step a line.")] = False,
    hint: Annotated[bool, Option("--hint", help="Give away only the first step.")] = False,
    closest: Annotated[
        bool, Option("--closest", help="If there is no solution, give the nearest number made.")
    ] = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    file: file_options.File = None,
    cards_column: file_options.CardsColumn = None,
    target_column: file_options.TargetColumn = None,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> int:
    """Solve a hand: from a database if one holds it, and else live.

    Exits 0 if it is solvable, 1 if it is not, and 3 if time ran out. With --file it answers
    each row, and exits 2 if a row is bad, else 3 if time ran out on one, and else 0.

    Example: make24 solve 3 3 8 8 --steps
    """
    game: dict[str, Any] = {"target": target, "rules": rules, "db": db, "timeout": timeout}
    game |= flags
    if file is not None:
        if cards or all or forms or steps or hint or closest:
            raise InputError(
                "--file gives one solution a row, so it cannot go with cards, --all, --forms, "
                "--steps, --hint or --closest. Leave those out, or solve one hand."
            )
        return _solve_file(
            file, format, cards_column=cards_column, target_column=target_column, **game
        )
    if cards_column or target_column:
        raise InputError("--cards-column and --target-column go with --file. Name the file.")
    if hint and (all or forms or steps):
        raise InputError(
            "--hint gives one step away, so it cannot go with --all, --forms or --steps."
        )
    result = solve(" ".join(cards or ()), all=all, forms=forms, closest=closest, **game)
    for note in result.notes:
        say(note)
    if format == "table":
        print("\n".join(_lines(result, steps=steps, hint=hint, closest=closest)))
    else:
        fields = _fields(result, listed=all or forms, steps=steps, hint=hint, closest=closest)
        _print_fields(fields, format)
    if result.timed_out:
        say(f"Time ran out after {timeout:g} s. Try a longer --timeout.")
        return Status.UNDECIDED
    return Status.DONE if result.solvable else Status.NO


def _solve_file(file: str, format: options.Format, **given: Any) -> int:
    # The rows last until the process ends, and going through them for garbage takes a while.
    gc.disable()
    solved = make24.solve_file(file, **given)
    for note in solved.notes:
        say(note)
    columns = ("row", "cards", "target", "solvable", "solution", "source", "problem")
    print_rows(columns, solved.rows, format, untrusted=["problem"])
    file_options.report_undecided(solved.undecided, given["timeout"])
    if solved.invalid:
        file_options.report_bad_rows(solved.rows)
        return Status.ERROR
    return Status.UNDECIDED if solved.undecided else Status.DONE


def _lines(result: Result, *, steps: bool, hint: bool, closest: bool) -> list[str]:
    hand, target = hand_text(result.cards), result.target
    if result.solvable is None:
        return [f"Whether {hand} makes {target} is undecided."]
    lines = [] if result.solvable else [f"{hand} is unsolvable: it cannot make {target}."]
    if closest and result.closest is None and not result.timed_out:
        lines.append("It makes no whole number at all.")
    if hint and (result.solution or result.closest_solution):
        lines += [] if result.solvable else [f"Closest: {result.closest}"]
        lines.append(f"Start with {result.hint}" if result.hint else "One card is enough.")
    elif result.solvable:
        for text in result.solutions or [str(result.solution)]:
            lines += _worked(text, target, steps=steps)
    elif result.closest is not None:
        first, *working = _worked(str(result.closest_solution), result.closest, steps=steps)
        lines += [f"Closest: {first}", *working]
    facts = []
    if result.n_solutions:
        facts.append(f"{result.n_solutions:,} distinct solution" + "s" * (result.n_solutions > 1))
    if result.difficulty is not None:
        facts.append(f"difficulty {result.difficulty} ({result.level})")
    return lines + [", ".join(facts)] * bool(facts)


def _worked(text: str, value: int, *, steps: bool) -> list[str]:
    working = parse(text).worked_steps() if steps else []
    return [f"{text} = {value}", *(f"  {step}" for step in working)]


def _fields(
    result: Result, *, listed: bool, steps: bool, hint: bool, closest: bool
) -> dict[str, Any]:
    names = [
        "cards",
        "target",
        "solvable",
        "solution",
        "source",
        "n_solutions",
        "difficulty",
        "level",
    ]
    names += ["solutions"] * listed + ["steps"] * steps + ["hint"] * hint
    names += ["closest", "closest_solution"] * closest
    hidden = ("solution", "closest_solution") if hint else ()
    return {name: None if name in hidden else getattr(result, name) for name in names}


def _print_fields(fields: dict[str, Any], format: options.Format) -> None:
    if format in ("json", "jsonl") or not fields.get("solutions"):
        print_object(fields, format)
        return
    rows = []
    for rank, text in enumerate(fields.pop("solutions"), 1):
        row = fields | {"solution": text, "rank": rank}
        rows.append(row | ({"steps": parse(text).worked_steps()} if "steps" in row else {}))
    print_rows(list(rows[0]), [list(row.values()) for row in rows], format)

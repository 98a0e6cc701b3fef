from typing import Annotated, Any, cast

from typer import Option

from make24.cli import options
from make24.cli.exits import Status, file_status
from make24.cli.output import (
    print_object,
    print_rows,
    report_left_out,
    report_shortage,
    report_undecided,
    reported,
    say,
)
from make24.options import FileSetup, Setup, file_setup_of, setup_of
from make24.solving.hand import Result, solve
from make24.solving.sources import chosen_store
from make24_engine.errors import InputError
from make24_engine.game.cards import hand_text
from make24_engine.game.clock import DEFAULT_TIMEOUT
from make24_engine.game.rules import RuleFlags
from make24_engine.sizes import counted


@options.spliced(options.FILE_FLAGS, after="file")
@options.spliced(options.RULE_FLAGS, after="rules")
def command(
    cards: options.CardsArgument = None,
    target: options.Target = None,
    rules: options.Preset = None,
    faces: options.Faces = None,
    db: options.OptionalDb = None,
    all: Annotated[bool, Option("--all", help="List each distinct solution.")] = False,
    forms: Annotated[bool, Option("--forms", help="List each form, padded ones too.")] = False,
    steps: Annotated[bool, Option("--steps", help="Show the working, a step a line.")] = False,
    hint: Annotated[bool, Option("--hint", help="Give away only the first step.")] = False,
    closest: Annotated[
        bool, Option("--closest", help="If there is no solution, give the nearest number made.")
    ] = False,
    moves: Annotated[
        bool, Option("--moves", help="List each next step, and whether it can still win.")
    ] = False,
    why: options.WhyFlag = False,
    timeout: options.Timeout = DEFAULT_TIMEOUT,
    file: options.PuzzlesFile = None,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> int:
    """Solve a hand: from a database if one holds it, and else live.

    Exits 0 if it is solvable, 1 if it is not, and 3 if time ran out. With --file it answers
    each row, and exits 2 if a row is bad, else 3 if time ran out on one, and else 0.

    Example: make24 solve 3 3 8 8 --steps
    """
    if file is not None:
        if cards or all or forms or steps or hint or closest or moves:
            raise InputError(
                "--file gives one solution a row, so it cannot go with cards, --all, --forms, "
                "--steps, --hint, --closest or --moves. Leave those out, or solve one hand."
            )
        file_setup = file_setup_of(
            rules, flags | {"faces": faces}, db=chosen_store(db), target=target
        )
        return _solve_file(file, file_setup, timeout, format, why=why)
    options.refuse_without_file({name: flags.pop(name) for name in options.FILE_FLAGS})
    if hint and (all or forms or steps or why):
        raise InputError(
            "--hint gives one step away, so it cannot go with --all, --forms, --steps or --why."
        )
    result = solve(
        " ".join(cards or ()),
        target=target,
        rules=rules,
        db=db,
        all=all,
        forms=forms,
        closest=closest,
        moves=moves,
        why=why,
        faces=faces,
        timeout=timeout,
        **flags,
    )
    for note in result.notes:
        say(note)
    if format == "table":
        print("\n".join(_lines(result, steps=steps, hint=hint, closest=closest and not why)))
        if result.rescues is not None:
            _print_why(
                result, setup_of(rules, cast(RuleFlags, flags), db=chosen_store(db), faces=faces)
            )
        if result.moves:
            print()
            print_rows(result.moves[0]._fields, result.moves, format)
    else:
        fields = _fields(result, listed=all or forms, steps=steps, hint=hint, closest=closest)
        if why:
            from make24.solving.why import WHY_KEYS

            fields |= {key: getattr(result, key) for key in WHY_KEYS}
        _print_fields(result, fields, format, with_moves=moves)
        if result.moves and format in ("csv", "markdown"):
            asked = {
                "--all": all,
                "--forms": forms,
                "--steps": steps,
                "--hint": hint,
                "--closest": closest,
                "--why": why,
            }
            if left_out := [flag for flag, is_given in asked.items() if is_given]:
                report_left_out(" and ".join(left_out), format)
    report_shortage(result.ran_out_of, timeout)
    if result.timed_out:
        return Status.UNDECIDED
    return Status.DONE if result.solvable else Status.NO


def _solve_file(
    file: str, file_setup: FileSetup, timeout: float, format: options.Format, *, why: bool
) -> int:
    from make24.solving.bulk import ExplainedRow, FileSolver, RowBatches, RowResult
    from make24_engine.progress import Progress

    solver = FileSolver(file_setup.open(file), file_setup.setup, timeout, Progress(True))
    _, *columns = ExplainedRow._fields if why else RowResult._fields
    batches: RowBatches = solver.explained_batches() if why else solver.batches()
    rows = reported(batches, solver.notes)
    print_rows(["row", *columns], rows, format, untrusted=["problem"])
    report_undecided(solver.undecided, timeout)
    return file_status(solver.invalid, solver.undecided)


def _lines(result: Result, *, steps: bool, hint: bool, closest: bool) -> list[str]:
    hand = hand_text(result.cards)
    target = result.target
    if result.solvable is None:
        return [f"Whether {hand} makes {target} is undecided."]
    lines = [f"With {result.reading}:"] if result.reading else []
    if not result.solvable:
        others = ", and nor can any other reading" if result.reading else ""
        lines.append(f"{hand} is unsolvable: it cannot make {target}{others}.")
    elif result.solution is None:
        lines.append(f"{hand} has a solution, says {result.source}, but none was found in time.")
    if closest and result.closest is None and not result.timed_out:
        lines.append("It makes no whole number at all.")
    if hint and (result.solution or result.closest_solution):
        if not result.solvable:
            lines.append(f"Closest: {result.closest}")
        lines.append(f"Start with {result.hint}" if result.hint else "One card is enough.")
    elif result.solution:
        for text in result.solutions or [result.solution]:
            lines += _worked(result, text, target, steps=steps)
    elif result.closest is not None and not result.solvable:
        first, *working = _worked(result, str(result.closest_solution), result.closest, steps=steps)
        lines += [f"Closest: {first}", *working]
    facts = []
    if result.n_solutions:
        facts.append(counted(result.n_solutions, "distinct solution"))
    if result.difficulty is not None:
        facts.append(f"difficulty {result.difficulty} ({result.level})")
    if facts:
        lines.append(", ".join(facts))
    return lines


def _print_why(result: Result, setup: Setup) -> None:
    from make24.cli.sentences import why_sentences
    from make24.solving.why import Why, loosenings, stock_of

    why = Why(*(getattr(result, name) for name in Why._fields))
    stock = stock_of(setup.spec, setup.faces)
    print("\n".join(why_sentences(why, result.target, loosenings(result.rules), stock)))


def _worked(result: Result, text: str, value: int, *, steps: bool) -> list[str]:
    working = result.steps_of(text) if steps else ()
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
    if listed:
        names.append("solutions")
    if steps:
        names.append("steps")
    if hint:
        names.append("hint")
    if closest:
        names += ["closest", "closest_solution"]
    if result.reading:
        names.append("reading")
    hidden = ("solution", "closest_solution") if hint else ()
    return {name: None if name in hidden else getattr(result, name) for name in names}


def _print_fields(
    result: Result, fields: dict[str, Any], format: options.Format, *, with_moves: bool
) -> None:
    """JSON nests the solutions and the moves. The other formats give each a row."""
    moves = [move._asdict() for move in result.moves or ()]
    if format in ("json", "jsonl"):
        if with_moves:
            fields["moves"] = None if result.moves is None else moves
        print_object(fields, format)
        return
    if moves:
        rows = [{"cards": result.cards, "target": result.target, **move} for move in moves]
    elif fields.get("solutions"):
        rows = []
        for rank, text in enumerate(fields.pop("solutions"), 1):
            row = fields | {"solution": text, "rank": rank}
            if "steps" in row:
                row["steps"] = result.steps_of(text)
            rows.append(row)
    else:
        rows = [fields]
    print_rows(list(rows[0]), [list(row.values()) for row in rows], format)

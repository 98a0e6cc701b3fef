import time
from typing import Annotated, Any

from typer import Option

from make24.building import build_request
from make24.cli import options
from make24.cli.output import print_object, say
from make24_engine.builder.estimate import Estimate
from make24_engine.builder.run import estimate_database, write_database
from make24_engine.sizes import bytes_text, counted


@options.spliced(options.SPEC_FLAGS, after="preset")
def command(
    preset: options.PresetArgument = None,
    name: Annotated[
        str | None,
        Option("--name", metavar="NAME", help="What to call it, for --db to find from any folder."),
    ] = None,
    out: Annotated[
        str | None, Option(metavar="DIR", help="Default: a folder in the data folder.")
    ] = None,
    jobs: options.Jobs = None,
    force: options.Force = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what the build would take, and write nothing.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
    format: options.OutputFormat = "table",
    **flags: Any,
) -> None:
    """Solve every hand of a game, and store the answers.

    Flags override the preset, or else --size 4 --range 1..13 --targets 24. With neither, it builds
    classic. It prints where the database went. If it is stopped, the same command resumes.

    Example: make24 build --size 3 --range 1..10 --targets 1..20
    """
    request = build_request(
        preset, name=name, out=out, jobs=jobs, force=force, scheduler=scheduler, **flags
    )
    if dry_run:
        planned = estimate_database(request)
        print_object(_estimate_fields(planned, format), format)
        if planned.refusal:
            say(f"It would be refused: {planned.refusal}")
        return
    started = time.monotonic()
    try:
        changed = write_database(request)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to resume.")
        raise
    spec = request.spec
    folder = request.folder
    puzzles = counted(spec.puzzles, "puzzle")
    took = _time_text(time.monotonic() - started)
    say(f"Built {puzzles} in {took}." if changed else "Already built: nothing to do.")
    if format == "table":
        print(folder)
    else:
        counts = {"hands": spec.hands, "puzzles": spec.puzzles}
        print_object({"name": folder.name, "path": folder, **counts, "built": changed}, format)


def _estimate_fields(planned: Estimate, format: options.Format) -> dict[str, object]:
    if format != "table":
        return vars(planned)
    if planned.solutions is None:
        solutions = "one a puzzle" if planned.spec.solutions == "one" else "none: verdicts alone"
    else:
        to_two_figures = float(f"{planned.solutions:.2g}")
        solutions = f"about {to_two_figures:,.0f} rows"
    return {
        "spec": planned.spec,
        "hands": f"{planned.hands:,}",
        "puzzles": f"{planned.puzzles:,}",
        "solutions": solutions,
        "disk": f"about {bytes_text(planned.disk_bytes)}",
        "memory": f"about {bytes_text(planned.memory_bytes)}",
        "time": f"about {_time_text(planned.seconds)} with --jobs {planned.jobs}",
        "path": planned.path,
    }


def _time_text(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.1f} s"

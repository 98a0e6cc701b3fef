"""The moves from a position, and the hints that the command gives."""

import pytest

import brute_force
import make24
from commands import run, run_json
from make24.solving import hand, moves
from make24_engine.game.clock import Clock

JOINS = "+-*/,join"


class Countdown(Clock):
    """Runs out after some readings, so that each moment of a search can get its turn."""

    def __init__(self, readings):
        super().__init__()
        self.readings = readings

    @property
    def has_run_out(self):
        return self.readings < 0

    def check(self):
        self.readings -= 1
        if self.has_run_out:
            raise make24.TimeLimitError


@pytest.mark.parametrize(
    ("cards", "flags"),
    [
        ("4 9 10 13", {}),
        ("-6 5 6", {}),
        ("8/3 3 8", {}),
        ("3 6 2 9", {"whole": True, "subsets": True}),
        ("8 1 2 5", {"ordered": True}),
        ("4 2 9", {"ops": "+*,fact,sqrt,neg"}),
    ],
)
@pytest.mark.slow_after(5)
def test_moves_agree_with_the_brute_force(cards, flags):
    result, rules = make24.solve(cards, moves=True, **flags), make24.Rules(**flags)
    assert len({move.step for move in result.moves}) == len(result.moves) > 5
    assert any(move.solvable for move in result.moves) == result.solvable
    for move in result.moves:
        assert move.solvable == (24 in brute_force.made(move.left, rules)), move


@pytest.mark.parametrize(
    ("cards", "target"),
    [("-7 0 2 9", -5), ("-1/2 1/3 1/2 5", 2), ("3 3 7 1000000000000000000", 1), ("0 0 1 1", 0)],
)
def test_moves_leave_ascending_hands_and_hold_at_the_edges(cards, target):
    for move in make24.solve(cards, target=target, moves=True).moves:
        assert list(move.left) == sorted(move.left)
        assert move.solvable == (target in brute_force.made(move.left, make24.Rules())), move


def test_remembered_steps_keep_to_their_own_rules():
    def steps(**flags):
        return [move.step for move in make24.solve("2 3", moves=True, ops="+-", **flags).moves]

    assert steps() == ["3 + 2 = 5", "2 - 3 = -1", "3 - 2 = 1"]
    assert steps(whole=True) == ["3 + 2 = 5", "3 - 2 = 1"]
    assert steps(ordered=True) == ["2 + 3 = 5", "2 - 3 = -1"]


def test_moves_on_the_command_line_and_results_that_cannot_be_joined():
    moves = run_json("solve", "3 8", "--moves")["moves"]
    assert len(moves) == 6 and {"step": "8 / 3 = 8/3", "left": ["8/3"], "solvable": False} in moves
    wins = {
        move.step: move.solvable for move in make24.solve("1 1 4", ops="+,join", moves=True).moves
    }
    assert wins["1 + 1 = 2"] is False and make24.solve("2 4", ops="+,join").solvable


def test_a_move_that_can_be_made_in_two_places_wins_if_either_does():
    game = {"target": 12, "ops": "+-*/,join", "ordered": True}
    step = "1 * 1 = 1"
    for cards in ("1 1 1 2", "1 2 1 1", "1 1 1 1 2"):
        wins = [m.solvable for m in make24.solve(cards, moves=True, **game).moves if m.step == step]
        assert wins == [True]
        assert make24.check(cards, step, steps=True, **game).steps[0].solvable is True


def test_the_command_hints_at_a_join():
    for cards, hint in (("2 2 2", "join 2 2 = 22"), ("2 4", "join 2 4 = 24")):
        assert run("solve", cards, "--ops", JOINS, "--hint").stdout.startswith(
            f"Start with {hint}\n"
        )


@pytest.mark.slow
def test_the_command_hints_at_a_move_in_order(built):
    done = run("solve", 3327, "--db", built("train"), "--hint")
    assert done.stdout.startswith("Start with 3 - 2 = 1\n")


@pytest.mark.parametrize(
    ("cards", "flags"),
    [
        ("1 1 2 3 4", {}),
        ("1 2 4", {"ops": JOINS}),
        ("1 2 1 2", {"ops": JOINS, "ordered": True}),
    ],
)
def test_moves_that_time_leaves_undecided(cards, flags, monkeypatch):
    """Time runs out as the first move is about to be tried."""
    in_time = make24.solve(cards, moves=True, **flags)
    assert {move.solvable for move in in_time.moves} == {True, False}
    assert not in_time.timed_out

    clock, decided = Countdown(10**9), moves._decided

    def too_late(*arguments):
        clock.readings = 0
        return decided(*arguments)

    monkeypatch.setattr(hand, "Clock", lambda _timeout: clock)
    monkeypatch.setattr(moves, "_decided", too_late)
    late = make24.solve(cards, moves=True, **flags)
    assert late.moves == tuple(move._replace(solvable=None) for move in in_time.moves)
    assert (late.solution, late.timed_out) == (in_time.solution, True)


@pytest.mark.parametrize(
    ("cards", "flags"),
    [([1] * 100, {"ops": JOINS}), (range(1, 101), {"ops": JOINS, "ordered": True})],
)
def test_the_moves_of_a_hundred_cards_keep_to_the_timeout(cards, flags):
    """No machine could try all their joins, so a search that ignored the clock would never end."""
    assert make24.solve(cards, target=10**18 - 11, moves=True, timeout=0.2, **flags).timed_out


@pytest.mark.slow
def test_moves_that_there_is_no_time_to_list():
    """Twenty cards can be joined in more ways than any machine could list."""
    result = make24.solve(range(1, 21), ops=JOINS, moves=True, timeout=0.5)
    assert (result.moves, result.timed_out) == (None, True)
    done = run("solve", *range(1, 21), "--ops", JOINS, "--moves", "--timeout", 0.5, status=3)
    assert "Time ran out" in done.stderr


def test_moves_that_there_is_no_room_to_list(monkeypatch):
    monkeypatch.setattr(moves, "_MOST_CARDS_LISTED", 40)
    result = make24.solve("1 2 3 4", moves=True)
    assert (result.solvable, result.moves, result.timed_out) == (True, None, True)
    assert result.notes == ("There are too many moves to list: over 10.",)


@pytest.mark.slow
def test_time_is_not_blamed_for_want_of_room():
    done = run("solve", *range(1, 101), "--ops", JOINS, "--moves", "--timeout", 600, status=3)
    assert "too many moves to list" in done.stderr
    assert "more memory" in done.stderr
    assert "Time ran out" not in done.stderr


def test_a_few_moves_are_listed_even_with_no_time():
    result = make24.solve("1 1 2 3 4", moves=True, timeout=1e-9)
    assert {move.solvable for move in result.moves} == {None}


def test_a_position_that_only_a_join_wins_is_never_called_lost():
    position = ((0, False), (2, True), (4, True))
    answers = []
    for readings in range(12):
        clock = Countdown(readings)
        answers += moves.can_win([position], 42, make24.Rules(ops="+,join"), clock)
    assert (answers[0], answers[-1]) == (None, True) and False not in answers


@pytest.mark.parametrize(
    ("flags", "format", "left_out"),
    [
        ("--all", "csv", "--all"),
        ("--hint", "csv", "--hint"),
        ("--forms --steps", "markdown", "--forms and --steps"),
        ("--closest", "csv", "--closest"),
    ],
)
@pytest.mark.slow_after(1)
def test_what_a_table_of_moves_leaves_out_is_said(flags, format, left_out):
    done = run("solve", "3 8", "--moves", *flags.split(), "--format", format)
    assert "8 + 3 = 11" in done.stdout
    assert f"leaves out {left_out}. For both, use --format json." in done.stderr


@pytest.mark.parametrize("flags", ["--format csv", "--all --format json", "--all"])
@pytest.mark.slow_after(1)
def test_nothing_is_said_if_nothing_is_left_out(flags):
    assert run("solve", "3 8", "--moves", *flags.split()).stderr == ""


def test_a_position_that_comes_again_is_judged_by_its_own_target_and_rules():
    def winning(**options):
        moves = make24.solve([2, 3, 7], moves=True, **options).moves
        return {move.step for move in moves if move.solvable}

    for _ in range(2):
        assert winning(target=42) == {"3 * 2 = 6", "7 * 2 = 14", "7 * 3 = 21"}
        assert winning(target=13) == {"3 * 2 = 6"}
        assert winning(target=13, ops="+-") == set()
        assert winning(target=2, whole=True) == {"3 + 2 = 5", "7 - 2 = 5", "7 - 3 = 4"}

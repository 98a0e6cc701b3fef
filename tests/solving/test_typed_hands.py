"""A hand is typed in the same ways for `solve`, `reach` and `check`."""

import pytest

import make24
from commands import run

TYPED = [
    ("1158", {"rules": "make10"}, (1, 1, 5, 8), 10),
    ("１１５８", {"rules": "make10"}, (1, 1, 5, 8), 10),
    ("1158 = 15", {"rules": "make10"}, (1, 1, 5, 8), 15),
    ("4321", {"rules": "train"}, (4, 3, 2, 1), 10),
    ("3 3 8 8 = 24", {}, (3, 3, 8, 8), 24),
    ("4 6 -> 10", {}, (4, 6), 10),
]


@pytest.mark.parametrize(("typed", "options", "hand", "target"), TYPED)
def test_each_function_reads_the_same_puzzle(typed, options, hand, target):
    solved = make24.solve(typed, **options)
    assert (solved.cards, solved.target) == (hand, target)
    assert make24.check(typed, solved.solution, **options).message == f"It makes {target}."
    reached = make24.reach(typed, targets=target, **options)
    assert (reached.cards, [row.solvable for row in reached.rows]) == (hand, [True])


def test_reach_tries_just_the_target_that_is_typed():
    assert make24.reach("4 6 = 10").rows == (make24.ReachRow(10, True, "6+4"),)


def test_a_typed_target_may_not_contradict_an_option():
    with pytest.raises(make24.InputError, match="both 10 and 24"):
        make24.check("4 6 = 10", "4+6", target=24)
    with pytest.raises(make24.InputError, match="Leave out = 10, or --targets"):
        make24.reach("4 6 = 10", targets="1..24")
    with pytest.raises(make24.InputError, match="Leave out = 10"):
        make24.reach("4 6 = 10", least_missing=True)


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("check 1158 --rules make10 --answer 8/(1-1/5)", "It makes 10."),
        ("check 4 6 = 10 --answer 4+6", "It makes 10."),
        ("reach 1158 --rules make10 -t 10", "8/(1-1/5)"),
    ],
)
@pytest.mark.slow_after(1)
def test_the_commands_read_them_too(command, printed):
    assert printed in run(*command.split()).stdout

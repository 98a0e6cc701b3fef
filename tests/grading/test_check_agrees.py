"""The grader against other judges: Python's parser, brute force, the databases and the record."""

import json
import random
import re
from fractions import Fraction
from itertools import combinations_with_replacement, permutations

import pytest

import make24
from answers import TRIALS, value
from make24_engine.game.arithmetic import calculate
from make24_engine.game.expression import parse

RULE_SETS = [
    {"whole": True},
    {"subsets": True},
    {"whole": True, "subsets": True},
    {"ops": "-/"},
    {"ops": "+*"},
    {"ops": "+-*/^"},
]


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("trial", TRIALS)
@pytest.mark.slow_after(1)
def test_random_answers(trial):
    rng = random.Random(24)
    for _ in range(1000):
        trial(rng)


@pytest.mark.slow
def test_every_classic_solution_is_correct():
    with make24.open("classic") as db:
        solutions = db.sql("select cards, expression from solutions").fetchall()
        puzzles = db.sql("select cards, solvable from puzzles").fetchall()
    assert len(solutions) == 3017
    for cards, text in solutions:
        steps = "\n".join(parse(text).worked_steps())
        for answer in (text, steps, f"{text} = 24\n{steps}"):
            assert make24.check(cards, answer), answer
    for cards, solvable in puzzles:
        assert make24.check(cards, "No solution").correct != solvable


@pytest.mark.parametrize("rules", RULE_SETS, ids=str)
@pytest.mark.slow_after(1)
def test_stored_solutions_are_correct_under_each_set_of_rules(built, rules):
    path = built(size=4, range="0..3,7", targets="-5,0,1,7,24", solutions="one", **rules)
    with make24.open(path) as db:
        puzzles = db.sql("select cards, target, solution from puzzles").fetchall()
    assert len(puzzles) == 350
    for cards, target, text in puzzles:
        steps = "\n".join(parse(text).worked_steps()) if text else ""
        for answer in filter(None, [text or "No solution", steps]):
            assert make24.check(cards, answer, target=target, **rules), (cards, target, answer)


@pytest.mark.parametrize("ops", ["+", "-", "*/", "+*", "-/", "+-*/", "^", "+^"])
@pytest.mark.slow_after(4)
def test_no_solution_reckons_with_negation(ops):
    def joined(left, right):
        made = {calculate(op, a, b) for op in ops for a in left for b in right} - {None}
        return made | {-each for each in made}

    for hand in combinations_with_replacement([1, 2, 3], 3):
        made = set()
        for a, b, c in permutations({card, -card} for card in hand):
            made |= joined(joined(a, b), c) | joined(a, joined(b, c))
        for target in range(-9, 10):
            verdict = make24.check(hand, "No solution", target=target, ops=ops, allow_negation=True)
            assert verdict.correct == (Fraction(target) not in made), (hand, target)


@pytest.mark.slow
def test_it_agrees_with_each_recorded_grade(reference):
    rows = records(reference / "model_answers.jsonl")
    assert len(rows) == 3540
    assert [
        row for row in rows if make24.check(row["hand"], row["answer"]).correct != row["r"]
    ] == []


def test_it_finds_the_final_answer_of_each_completion(reference):
    found = correct = 0
    for row in records(reference / "model_completions.jsonl"):
        verdict = make24.check(row["nums"], row["completion"], target=row["target"])
        boxed = ["", *re.findall(r"\\boxed\{(.*)\}", row["completion"])][-1].partition("=")[0]
        numbers = re.findall(r"\d+", boxed)
        text = boxed.replace(r"\times", "*").replace(r"\div", "/").strip()
        is_unsigned = sorted(map(int, numbers)) == sorted(row["nums"]) and "frac" not in text
        right = is_unsigned and text.count("(") == text.count(")") and value(text) == row["target"]
        assert verdict.correct == right, row
        if numbers and numbers != [str(row["target"])]:
            assert re.findall(r"\d+", verdict.answer) == numbers, row
        found, correct = found + bool(numbers), correct + right
    assert (found, correct) == (181, 28)

"""Decimal points, recurring digits and double factorials, as pupils and models write them."""

import pytest

import brute_force
import make24
from make24_engine.game.rules import Rules
from make24_engine.spec import PRESETS
from random_games import random_games, seeds

YEAR = Rules(ops=PRESETS["year"]["ops"])
RECURRING = YEAR.changed(ops=f"{YEAR.ops},recur")
FOURS = Rules(ops=PRESETS["fours"]["ops"])


def verdicts(cards, answer, target, rules):
    return [
        make24.check(cards, answer, target=target, rules=rules),
        make24.check(cards, f"I got {answer} = {target}.", target=target, rules=rules),
        make24.check(cards, f"<answer>{answer}</answer>", target=target, rules=rules, strict=True),
    ]


@pytest.mark.parametrize(
    ("cards", "answer", "target"),
    [
        ("2 0 2 7", "2/.02-7", 93),
        ("2 0 2 7", "7/0.2*2", 70),
        ("2 0 2 7", "7 ÷ .2 + 0 × 2", 35),
        ("2 0 2 7", "20x.2+7", 11),
        ("2 0 2 7", "20 x .2 + 7", 11),
        ("2 0 2 7", "2.0+2+7", 11),
        ("2 0 2 7", "7!!-20/2", 95),
        ("2 0 2 7", "7‼ - 20/2", 95),
        ("2 0 2 7", "((2+0!)!)!!x2-7", 89),
        ("2 0 2 7", r"\frac{7}{.2}+20", 55),
        ("4 4 4 4", "44/4.4", 10),
        ("4 4 4 4", "４４／４．４", 10),
        ("4 4 4 4", "4!!+4!!+4+4", 24),
        ("4 4 4 4", "4/.4~+4+4", 17),
        ("4 4 4 4", "4/.4r+4+4", 17),
        ("4 4 4 4", "4/.4\u0307+4+4", 17),
        ("4 4 4 4", "4/.4\u0305+4+4", 17),
        ("4 4 4 4", r"4/.\overline{4}+4+4", 17),
        ("4 4 4 4", r"\frac{4}{.\dot{4}}+4+4", 17),
        ("4 4 4 4", r"4/.\bar4+4+4", 17),
        ("4 4 4 4", "4/√.4~+4+4", 14),
        ("4 4 4 4", "4/sqrt.4~+4+4", 14),
        ("4 4 4 4", "4/.4...+4+4", 17),
        ("4 4 4 4", "4+4+4/.4…", 17),
        ("4 4 4 4", "4+4+4/.4 recurring", 17),
        ("4 4 4 4", "4/.4'+4/.4'", 18),
        ("2 0 2 7", "7!!*2*.2+0", 42),
        ("2 0 2 7", "7！！*2*.2+0", 42),
        ("3 2 4", "3!!*2*sqrt(4)", 12),
        ("5 81 8", ".5~*81*.8", 36),
        ("2 0 2 7", "2加20乘.7", 16),
        ("2 0 2 7", "7 / . 2 + 0*2", 35),
        ("2 0 2 7", "7/,2+0*2", 35),
        ("2 0 2 7", "SQRT(7+2)+0*2", 3),
        ("2 0 2 7", "2⁽⁷⁻²⁾+0", 32),
        ("1 6 2 3", "2/.16~+3", 15),
        ("13 13", "13/.13", 100),
        ("1 11 111", "111/1.11", 100),
        ("1/2 4 4", "4/.4*0.5", 5),
    ],
)
def test_right_answers(cards, answer, target):
    for verdict in verdicts(cards, answer, target, RECURRING):
        assert (verdict.reason, verdict.value) == ("correct", target), verdict


@pytest.mark.parametrize(
    ("cards", "answer", "target", "rules", "reason", "told"),
    [
        ("2 0 2 7", "07+2+2", 11, YEAR, "wrong_cards", "07 is not allowed: it starts with a 0"),
        ("2 0 2 5", "02.5*2", 5, YEAR, "wrong_cards", "starts with a 0"),
        ("2 0 2 7", "2/.(2+0)+7", 17, YEAR, "illegal_operator", "never before or after a result"),
        ("4 4 4 4", "4/.√4+4+4", 28, YEAR, "illegal_operator", "never before or after a result"),
        ("4 4 4 4", r"4/.\sqrt{4}+4+4", 28, YEAR, "illegal_operator", "decimal point"),
        ("2 0 2 5", "(2+0).5*2", 2, YEAR, "illegal_operator", "never before or after a result"),
        ("4 4 4 4", "4/0.4+4+4", 18, YEAR, "wrong_cards", "Write .4."),
        ("4 4 4 4", "4/.4+4+4", 18, FOURS, "illegal_operator", ".4 is a decimal, not a card"),
        ("4 4 4 4", "4/.4~+4+4", 17, YEAR, "illegal_operator", "no digit may recur"),
        ("4 4 4 4", "4!!+4+4+4", 20, FOURS, "illegal_operator", "!! is not allowed"),
        ("4 4 4 4", "4‼+4-4*4", 12, FOURS, "illegal_operator", "!! is not allowed"),
        ("3 3", "3!!!+3", 9, YEAR, "illegal_operator", "!!! is not allowed"),
        ("3 3", "3!!+3", 723, YEAR, "wrong_value", "It makes 6"),
        ("3 2", "32!!", 1, YEAR, "illegal_step", "from 0 to 31"),
        ("1 6 3", r"3/.\overline{16}", 18, RECURRING, "illegal_operator", "Only the last digit"),
        ("1 6 3", "3/.1\u03076\u0307", 18, RECURRING, "illegal_operator", "Only the last digit"),
        ("4 4 4 4", "4-4+4/.4...", 10, YEAR, "illegal_operator", "no digit may recur"),
        ("2 0 2 7", "7+(2-2)^0", 8, YEAR, "illegal_step", "it has no value"),
        ("4 4", "4~+4", 8, RECURRING, "illegal_operator", "after a decimal point"),
        ("13 13", "13/1.3", 10, YEAR, "illegal_operator", "point inside a card"),
        ("4 4 5", "4.4*5", 22, Rules(ops="*,dot"), "illegal_operator", "may not be joined"),
        ("4 4", "4/.4", 10, YEAR.changed(whole=True), "illegal_step", ".4 is 2/5"),
        ("2 0 2 7", "2.0+2+7+0", 11, YEAR, "wrong_cards", "0 is used too often"),
        ("2 0 2 7", "22/.2+70", 180, YEAR, "wrong_cards", ".2 uses a card too often"),
        ("2 0 2 7", "20/.5+27", 67, YEAR, "wrong_cards", ".5 is not made of the cards"),
        ("2 0 2 7", "7/.2", 35, YEAR, "wrong_cards", "It leaves 0 2 unused"),
        ("2 0 2 7", "2/.02-7", 93, YEAR.changed(ordered=True), "correct", "It makes 93"),
        ("2 0 2 7", "2/.20-7", 3, YEAR.changed(ordered=True), "wrong_cards", "in the order given"),
        ("1 0 0 0 1", "1.000*1", 1000, YEAR, "wrong_value", "It makes 1, not 1000"),
    ],
)
def test_a_broken_rule_is_named(cards, answer, target, rules, reason, told):
    for verdict in verdicts(cards, answer, target, rules):
        assert verdict.reason == reason and told in verdict.message, verdict


@pytest.mark.parametrize(
    "steps",
    [
        "7 / .2 = 35, 35 + 20 = 55",
        ".2 = 1/5\n7 / (1/5) = 35\n35 + 20 = 55",
        ".2 = 1/5\n7 / .2 = 35\n35 + 20 = 55",
    ],
)
def test_steps_may_use_a_numeral_or_its_value(steps):
    verdict = make24.check("2 0 2 7", steps, target=55, rules=YEAR, steps=True)
    assert verdict.correct, verdict
    assert all(step.valid and step.solvable for step in verdict.steps), verdict.steps
    assert verdict.steps[-1].left == (55,)


def test_a_step_may_not_put_a_point_before_a_result():
    verdict = make24.check("2 3 7", "2+3 = 5, 7/.5 = 14", target=14, rules=YEAR, steps=True)
    assert verdict.reason == "wrong_cards" and "never results" in verdict.message
    assert [step.valid for step in verdict.steps] == [True, False]
    assert "never results" in verdict.steps[1].problem


def test_a_point_after_a_word_opens_the_number():
    assert make24.check("2 0 2 7", "答案是.7*20+2", target=16, rules=YEAR).value == 16


def test_a_closing_quote_is_no_recurring_digit():
    assert make24.check("4 4", "I got '4/.4' here", target=10, rules=RECURRING).correct


def test_a_rule_that_an_earlier_step_breaks_is_named():
    verdict = make24.check("4 4 4 4", "4/0.4=10, 4/4=1, 10+1=11", target=11, rules=YEAR)
    assert "Write .4." in verdict.message


def test_a_numeral_of_all_the_cards_is_a_step():
    verdict = make24.check("9 0", "sqrt(9.0)", target=3, rules=YEAR, steps=True)
    assert [(step.step, step.left) for step in verdict.steps] == [
        ("9.0 = 9", (9,)),
        ("sqrt(9) = 3", (3,)),
    ]


@pytest.mark.parametrize("cards", ["2 2 2 7", "5 5 5 8", "0 4 4 9"])
def test_every_solution_that_reach_shows_is_right(cards):
    rows = make24.reach(cards, targets="1..300", rules=RECURRING).rows
    for row in filter(lambda row: row.solvable, rows):
        assert all(verdicts(cards, row.solution, row.target, RECURRING)), row


def test_the_steps_of_one_expression_are_labelled():
    verdict = make24.check("4 4 4 4", "4/.4~+4!!+4", target=21, rules=RECURRING, steps=True)
    lines = [".4~ = 4/9", "4 / (4/9) = 9", "4!! = 8", "9 + 8 = 17", "17 + 4 = 21"]
    assert [step.step for step in verdict.steps] == lines
    assert all(step.valid and step.solvable for step in verdict.steps)


@seeds(2, 10)
def test_any_numeral_is_graded_as_the_brute_force_reads_it(seed):
    for hand, rules, chance in random_games(seed, [range(3), range(10), [0, 1, 2, 10, 11, 12]], 40):
        for _ in range(20):
            cards = chance.sample(hand, len(hand)) if chance.random() < 0.5 else hand
            text = "".join(
                chance.choice(["", "", ".", "+", "+.", "*", "/.", "~*"]) + str(card)
                for card in cards
            ).lstrip("+*/~")
            try:
                value = brute_force.value_of(text)
            except SyntaxError:
                value = None
            target = int(value or 0)
            is_fair = value is not None and brute_force.readings(text, hand, target, rules)
            for strict in (False, True):
                reply = f"<answer>{text}</answer>"
                verdict = make24.check(hand, reply, target=target, rules=rules, strict=strict)
                assert verdict.correct == bool(is_fair), (text, hand, rules, verdict)

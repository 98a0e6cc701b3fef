"""The grader's principles, strict mode, the wider rules, marks and labelled steps."""

import json
import random
from fractions import Fraction

import pytest

import make24
from commands import error_of, run, run_json
from make24.rewards import compute_score, reward, strict_reward

HAND, RIGHT, WRONG = "4 9 10 13", "(10-4)*(13-9)", "4+9+10+13"
TOT = "4 - 10 = -6 (left: -6 5 6)\n5 * 6 = 30 (left: -6 30)\n-6 + 30 = 24 (left: 24)"


@pytest.mark.parametrize(
    ("cards", "reply", "expected"),
    [
        (HAND, f"<answer>{WRONG}</answer>\n24*1=24\n10-4=6\n13-9=4\n6*4", "wrong_value"),
        (HAND, f"<answer>{RIGHT}</answer>\n24*1=24\n4+9=13\n13+10=23\n23+13", "correct"),
        (HAND, f"{RIGHT}\n24*1=0\nNo solution without fractions.", "correct"),
        ("3 5 7 7", "3+5+7+7\n24*1=0\nNo solution without fractions.", "wrong_value"),
        ("3 5 7 7", "It is impossible for me to answer that.", "no_answer"),
        ("3 5 7 7", "I cannot create that content.", "no_answer"),
        ("3 5 7 7", "It is false that there is no solution.", "no_answer"),
        ("3 5 7 7", "This is impossible with addition alone.", "no_answer"),
        ("3 5 7 7", "我无法回答这个问题。", "no_answer"),
        ("3 5 7 7", "并非无解。", "no_answer"),
        (HAND, f"<answer>{RIGHT}</answer> This is impossible with addition alone.", "correct"),
        (HAND, f"<answer>{RIGHT}</answer>\nUnused cards: none", "correct"),
        (HAND, f"{RIGHT}\nUnused cards: none", "correct"),
        (HAND, f"<answer>{RIGHT}</answer> I put it in <answer> tags.", "correct"),
        (HAND, f"<think>maybe {RIGHT}", "no_answer"),
        (HAND, f"<think>maybe <answer>{RIGHT}</answer>", "no_answer"),
        (HAND, f"The answer is not {RIGHT}.", "no_answer"),
        (HAND, f"{RIGHT} = 24? No.", "no_answer"),
        (HAND, f"{RIGHT}不等于24", "no_answer"),
        (HAND, f"答案不是{RIGHT}", "no_answer"),
        (HAND, f"{RIGHT}的平方", "illegal_operator"),
        (HAND, "10-4=6, 13-9=4, 6*4=7", "illegal_step"),
        (HAND, json.dumps({"cards": ["4", "9", "10", "K"], "formula": f"{RIGHT}=24"}), "correct"),
        (HAND, json.dumps({"call": {"arguments": {"expression": RIGHT}}}, indent=2), "correct"),
        (HAND, json.dumps({"arguments": json.dumps({"answer": RIGHT})}), "correct"),
        (
            HAND,
            json.dumps({"a": {"expr": "(10-4)×(13-9)"}}, indent=2, ensure_ascii=False),
            "correct",
        ),
        (HAND, json.dumps({"formula": "(10-4)×(13-9)", "answer": "24"}), "correct"),
        ("2 5 7 9", "Answer: 5*7-9-2 = 24.0 (rounded)", "correct"),
        ("1 2 3 4", "1加2等于3，3加3等于6，6乘4等于24", "correct"),
        ("1 2 3 4", "1+2=3+3=6x4=24", "correct"),
        ("1 2 3 4", "1+2=4+3=6x4=24", "illegal_step"),
        ("1 5 5 5", "1/5=0.2, 5-0.2=4.8, 4.8x5=24", "correct"),
        ("1 5 5 5", "1/5=1/5, 5-1/5=4 4/5, 4 4/5 x 5=24", "correct"),
        ("1 5 5 5", "4.8*5*1*5/5", "illegal_operator"),
        ("3 3 8 8", "8/3=2.67, 3-2.67=0.33, 8/0.33=24", "illegal_step"),
        ("4 5 6 10", TOT, "correct"),
    ],
)
def test_each_kind_of_reply(cards, reply, expected):
    assert make24.check(cards, reply).reason == expected


@pytest.mark.parametrize(
    "reply",
    [
        "<no_solution>",
        "There isn't a solution.",
        "cant be done",
        "(1+1)*2*3=12，太小。无法得到24。",
        "没有解",
        "算不出",
        "The answer is no solution.",
        '{"answer": "no solution"}',
    ],
)
def test_conclusions(reply):
    assert make24.check("1 1 2 3", reply).correct
    assert make24.check("1 2 3 4", reply).reason == "false_unsolvable"


@pytest.mark.parametrize(
    ("cards", "answer", "flags", "expected"),
    [
        ("4 4 4 4", "44/44", {"rules": "fours", "target": 1}, "correct"),
        ("4 4 4 4", "44/44", {"target": 1}, "wrong_cards"),
        ("4 4 4 4", "4!+√4-sqrt(4)*4/4", {"rules": "fours"}, "wrong_cards"),
        ("4 4 4 4", r"4!+\sqrt{4}+√4-4", {"rules": "fours"}, "correct"),
        ("4 4 4 4", "4!+4-4*4/4", {"target": 24}, "illegal_operator"),
        ("1 4", "4!*1=24", {"ops": "*,fact"}, "correct"),
        ("4", "4!=24", {"ops": "fact"}, "correct"),
        ("3", "3!!", {"ops": "fact", "target": 720}, "illegal_operator"),
        ("2 2", "sqrt(2)*2", {"ops": "*,sqrt"}, "illegal_step"),
        ("1 2 3 4", "1+2+3+4", {"rules": "train"}, "correct"),
        ("1 2 3 4", "2+1+3+4", {"rules": "train"}, "wrong_cards"),
        ("3 1 2 4", "1+2=3, 3+3=6, 6+4=10", {"rules": "train"}, "correct"),
        ("1 2 4", "1+1=2, 24", {"ops": "+,join"}, "wrong_cards"),
        ("-3 8 1 1", "-3*8*(1-1-1)", {}, "wrong_cards"),
        ("-3 -8 1 1", "(-3)*(-8)*1*1", {}, "correct"),
        ("-3 -8 1 1", "3*8*1*1", {}, "wrong_cards"),
        ("8/3 9", "(8/3)*9", {"ops": "*"}, "correct"),
        ("0.5 12", "12/0.5", {}, "correct"),
        ("K 2 4", "10*2+4", {"faces": "ten"}, "correct"),
        ("A 2 2", "11*2+2", {"faces": "blackjack"}, "correct"),
        ("joker 3", "8*3", {}, "correct"),
        ("joker 3", "No solution", {}, "false_unsolvable"),
        ("joker 1", "No solution", {}, "correct"),
    ],
)
def test_the_wider_rules(cards, answer, flags, expected):
    assert make24.check(cards, answer, **flags).reason == expected


PIECES = [RIGHT, WRONG, "No solution", "Answer:", "= 24", "≠ 24", "10-4=6", "13-9=4", "6*4", "\n"]
PIECES += ["24*1=0", "4+9=13", "wait", "-", "(", ")", "$", "is wrong", "Assistant:", "answer", "."]


def noise(chance, more=()):
    return " ".join(chance.choices([*PIECES, *more], k=chance.randrange(8)))


@pytest.mark.parametrize("seed", range(5))
def test_no_text_outside_a_strict_answer_changes_its_grade(seed):
    chance = random.Random(seed)
    for _ in range(200):
        inside = chance.choice([RIGHT, f"{RIGHT} = 24", WRONG, "NO_SOLUTION", noise(chance)])
        answer = chance.choice(["<answer>{}</answer>", "\\boxed{{{}}}"]).format(inside)
        earlier = [f"<answer>{RIGHT}</answer>", f"\\boxed{{{WRONG}}}", "</think>", "<answer>"]
        later = [f"<think><answer>{RIGHT}</answer></think>", "}"]
        reply = noise(chance, earlier) + answer + noise(chance, later)
        assert make24.check(HAND, reply, strict=True) == make24.check(HAND, answer, strict=True)


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow_after(4)
def test_no_reply_earns_a_point_for_two_different_answers(seed, strict):
    chance = random.Random(seed)
    marks = ["<answer>", "</answer>", "\\boxed{", "}", "<think>", "</think>", "@", "#", "@", "#"]
    pieces = [piece for piece in PIECES if piece not in (RIGHT, WRONG, "6*4")] + marks
    earned = 0
    for _ in range(400):
        shape = "\n".join(chance.choices(pieces, k=chance.randrange(1, 9)))
        shape = chance.choice(["{}", "{}<answer>@</answer>", "\\boxed{{#}}{}"]).format(shape)
        replies = [
            shape.replace("@", a).replace("#", b) for a, b in [(RIGHT, WRONG), (WRONG, RIGHT)]
        ]
        points = sum(make24.check(HAND, reply, strict=strict).correct for reply in replies)
        # As the answer to an unsolvable puzzle, it can earn only by saying so.
        points += make24.check(HAND, replies[0], target=9999, strict=strict).correct
        assert points <= 1, shape
        earned += points
    assert earned > 50


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        (f"<answer> {RIGHT} = 24 </answer>", 1.0),
        (r"<answer>$\boxed{(10-4) \times (13-9)}$</answer>", 1.0),
        (f"<answer>{WRONG}</answer>", 0.1),
        ("<answer>No Solution</answer>", 0.0),
        (f"<answer>{RIGHT} = 25</answer>", 0.0),
        (f"<answer>It is {RIGHT}</answer>", 0.0),
        (f"<answer>{RIGHT}", 0.0),
        (f"<think><answer>{RIGHT}</answer>", 0.0),
        (RIGHT, 0.0),
    ],
)
def test_strict_rewards(reply, score):
    truth = {"numbers": [4, 9, 10, 13], "target": 24}
    extras = {"reward_router_address": None, "reward_model_tokenizer": object()}
    assert compute_score("x", reply, truth, strict=True, format_score=0.1, **extras) == score
    assert strict_reward([reply], numbers=[truth["numbers"]], format_score=0.1) == [score]


def test_rewards_honour_negation_and_know_what_is_no_puzzle():
    reply, numbers = "-1 + 72*(89-77)/1", [1, 72, 89, 77, 1]
    assert reward([reply], numbers=[numbers], target=[863]) == [0.0]
    assert reward([reply], numbers=[numbers], target=[863], allow_negation=True) == [1.0]
    assert compute_score("x", reply, {"numbers": numbers, "target": 863}, allow_negation=True) == 1
    assert reward(["72", "6*4"], numbers=[None, [4, 6]], target=[None, 24]) == [None, 1.0]
    for truth in ("72", 72, "1,250", "yes"):
        with pytest.raises(make24.InputError):
            compute_score("gsm8k", "72", truth)


@pytest.fixture
def samples(tmp_path):
    rows = [
        {"model": "=a", "cards": [4, 6], "answer": ["4*6", "4+6", "6-4", "6*4"]},
        {"model": "=a", "cards": [3, 8], "answer": ["3+8", "8-3"]},
        {"model": "b", "cards": [3, 8], "answer": ["8*3", "3+8"]},
    ]
    (tmp_path / "samples.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "samples.jsonl"


def test_marks_add_up(samples):
    first, second = run_json("check", "--file", samples, "--by", "model", "--pass-at", "1,2")
    assert first == pytest.approx(
        {
            "model": "=a",
            "answers": 6,
            "correct": 2,
            "accuracy": 1 / 3,
            "pass@1": 1 / 4,
            "pass@2": 5 / 12,
        }
    )
    assert (second["pass@1"], second["pass@2"]) == (0.5, 1)
    assert "needs 3 answers" in error_of(
        "check", "--file", samples, "--by", "model", "--pass-at", 3
    )
    kept = run("check", "--file", samples, "--keep", "model", "--format", "csv").stdout.splitlines()
    assert [line.rpartition(",")[2] for line in kept] == ["model", *["'=a"] * 6, "b", "b"]


def test_which_column_was_graded_is_said(tmp_path):
    path = tmp_path / "logs.csv"
    path.write_text("cards,answer,response\n2 5 7 9,5*7-9-2,\"['5*7-9-2', '2+5+7+9']\"\n")
    graded = make24.check_file(path, db="classic")
    assert [row.verdict.correct for row in graded.rows] == [True, False]
    assert "'response'" in graded.notes[0] and "--answer-column" in graded.notes[0]


def labels(cards, reply, **flags):
    return [
        (s.valid, s.left, s.solvable) for s in make24.check(cards, reply, steps=True, **flags).steps
    ]


def test_steps_are_labelled():
    assert labels("4 5 6 10", TOT) == [
        (True, (-6, 5, 6), True),
        (True, (-6, 30), True),
        (True, (24,), True),
    ]
    assert labels(HAND, "4+9=13 (left: 10 13 13)\n13-10=3 (left: 3 12)\n3*8=24") == [
        (True, (10, 13, 13), False),
        (False, (3, 13), False),
        (False, (3, 13), False),
    ]
    third = Fraction(1, 3)
    assert [left for _, left, _ in labels("3 3 8 8", "8/(3-8/3)")] == [
        (8 * third, 3, 8),
        (third, 8),
        (24,),
    ]
    assert [valid for valid, *_ in labels("1 2 3 4", "1+3=4", rules="train")] == [False]
    steps = run_json("check", HAND, "--answer", "10-4=7", "--steps", status=1)["steps"]
    assert steps == [
        {
            "step": "10-4 = 7",
            "valid": False,
            "left": [6, 9, 13],
            "solvable": True,
            "problem": "10-4 is 6, not 7.",
        }
    ]

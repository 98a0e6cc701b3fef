"""Grading one answer: the reasons, "no solution", and huge replies."""

import pytest

import make24
from answers import HAND, RIGHT, reason


@pytest.mark.parametrize(
    ("cards", "answer", "options", "expected"),
    [
        (HAND, "3+3+8+8 = 24", {}, "wrong_value"),
        (HAND, "1*2*3*4", {}, "wrong_cards"),
        (HAND, "8*3", {}, "wrong_cards"),
        (HAND, "8*3", {"subsets": True}, "correct"),
        (HAND, "8+8+8", {"subsets": True}, "wrong_cards"),
        (HAND, "24", {}, "wrong_cards"),
        (HAND, "33-8-8/8", {}, "wrong_cards"),
        (HAND, "8.0/(3-8/3)", {}, "illegal_operator"),
        (HAND, "8*3+3//8", {}, "illegal_operator"),
        (HAND, "4!", {}, "illegal_operator"),
        (HAND, "8/(3-3)+8", {}, "division_by_zero"),
        (HAND, RIGHT, {"whole": True}, "illegal_step"),
        (HAND, RIGHT, {"rules": "krypto", "target": 24}, "illegal_step"),
        (HAND, RIGHT, {"ops": "+*/"}, "illegal_operator"),
        (HAND, "-8/(8/3-3)", {}, "illegal_operator"),
        (HAND, "-8/(8/3-3)", {"allow_negation": True}, "correct"),
        (HAND, "8/(8/3-3) = -24", {"target": -24}, "correct"),
        (HAND, "", {}, "no_answer"),
        (HAND, "I give up", {}, "no_answer"),
        (HAND, "8/(3-8/3", {}, "no_answer"),
        ([1, 2, 3, 4], "4(1+2+3)", {"ops": "+-"}, "illegal_operator"),
        ([1, 2, 3, 4], "(1-2+3)*4", {"target": 8, "whole": True}, "illegal_step"),
        ([1, 1, 2, 5], "5^2-1*1", {}, "illegal_operator"),
        ([1, 1, 2, 5], "5**2-1*1", {}, "illegal_operator"),
        ([1, 1, 2, 5], "**5**2-1*1**", {"ops": "+-*/^"}, "correct"),
        ([1, 1, 2, 5], "5²-1*1", {"ops": "+-*/^"}, "correct"),
        ([1, 1, 2, 5], "5^{2}-1*1", {"ops": "+-*/^"}, "correct"),
        ([2, 2, 3], "2^3^2", {"ops": "^", "target": 512}, "correct"),
        ([2, 2], "-2^2", {"ops": "^", "target": -4, "allow_negation": True}, "correct"),
        ([1, 2, 2], "2^(1/2)", {"ops": "/^"}, "illegal_step"),
        ([0, 0], "0^0", {"ops": "^", "target": 1}, "illegal_step"),
        ([9, 9, 9, 9], "9^9^9^9", {"ops": "^"}, "illegal_step"),
        ([2, 48], "48/2", {}, "correct"),
        ([2, 48], "So 48/2 is the answer.", {}, "correct"),
        ([3, 24], "<answer>24</answer>", {"subsets": True}, "correct"),
        ([3, 24], "3+3 = 24", {"subsets": True}, "wrong_cards"),
        ([3, 24], "We need 24 here", {"subsets": True}, "no_answer"),
        ([3, 24], "The cards are 3, 24.", {"subsets": True}, "no_answer"),
        ([10**18, 1], f"{10**18}-1", {"target": 10**18}, "wrong_value"),
    ],
)
def test_reasons(cards, answer, options, expected):
    verdict = make24.check(cards, answer, **options)
    assert verdict.reason == expected
    assert verdict.correct == bool(verdict) == (expected == "correct")
    assert verdict.message.endswith(".")


@pytest.mark.parametrize(
    ("cards", "answer", "expected"),
    [
        ("4 9 10 13", "10-4=6, 13-9=4, 6*4=24", "correct"),
        ("4 9 10 13", "10-4=6,13-9=4,6*4=24", "correct"),
        ("4 9 10 13", "10-4=6 13-9=4 6*4=24", "correct"),
        ("4 9 10 13", "K-9=4; T-4=6; 6x4", "correct"),
        ("4 9 10 13", "- 10-4 = 6\n- 13-9 = 4\n- 6*4 = 24", "correct"),
        ("4 9 10 13", "Step 1: 10-4=6\n**Step 2:** 13-9=4\n3) 6*4=24\nAnswer: 24", "correct"),
        ("4 9 10 13", "Answer:\n10 minus 4 is 6\n13 minus 9 is 4\n6 times 4 is 24", "correct"),
        ("4 9 10 13", "<answer>\n10-4=6\n13-9=4\n6*4=24\n</answer>", "correct"),
        ("4 9 10 13", "10-4=6 (left: 6 9 13)\n13-9=4 (left: 4 6)\n4*6=24 (left: 24)", "correct"),
        ("4 9 10 13", "10+4=14, a dead end. 10-4=6, 13-9=4, 6*4=24", "correct"),
        ("4 9 10 13", "4-10=-6\n9-13=-4\n-6 * -4 = 24", "correct"),
        ("3 3 8 8", "8/3 = 8/3\n3 - 8/3 = 1/3\n8 / 1/3 = 24", "correct"),
        ("3 3 8 8", "3-8/3 = 1/3, 8/(1/3) = 24", "correct"),
        ("1 1 4 6", "1*1=1, 1*4=4, 4*6=24", "correct"),
        ("4 9 10 13", "10-4=6, 6*4=24", "wrong_cards"),
        ("4 9 10 13", "10-4=6, 13-9=4, 6*4=24, 24*1=24", "wrong_cards"),
        ("4 9 10 13", "10-4=6, 13-9=4, 6+4=24", "wrong_value"),
        ("4 9 10 13", "10-4=8, 13-9=3, 8*3=24", "illegal_step"),
        ("4 9 10 13", "10-4=6, 13-9=4, 6*4=1/3", "illegal_step"),
        ("4 9 10 13", "10-4=6, 13-9=4 <answer>6*4</answer>", "wrong_cards"),
        ("4 9 10 13", "10-4=6, 13-9=4, -6*-4=24", "illegal_operator"),
        ("1 5 5 5", "1/5=0.2, 5-0.2=4.8, 4.8*5=24", "correct"),
    ],
)
def test_lists_of_steps(cards, answer, expected):
    assert reason(answer, cards) == expected


@pytest.mark.parametrize(
    "answer",
    [
        "No solution",
        "Answer: None",
        "<answer>no solution</answer>",
        r"\boxed{\text{No solution}}",
        "Unsolvable.",
        "It's impossible to obtain 24 using these numbers.",
        "24 can’t be made from 1, 1, 1 and 1.",
        "1+1+1+1 = 4, so there is no way to reach 24.",
        "No solution. The closest is 1+1+1+1 = 4.",
        "If we try every combination, we find no solution.",
        "无解",
        "I tried them all, yet there is no solution.",
        "<think>Hmm, let me try.</think> There is no solution.",
        "<think>Hmm.</think> Answer: no solution. Wait, yes.",
    ],
)
def test_no_solution_is_correct_just_when_there_is_none(answer):
    assert reason(answer, [1, 1, 1, 1]) == "correct"
    assert reason(answer) == "false_unsolvable"


@pytest.mark.parametrize(
    "answer",
    [
        "It is not impossible.",
        "Is there no solution?",
        "Let me see whether there is no solution",
        'If it cannot be done, the answer is "no solution".',
        "If there is none, write <answer>No solution</answer>.",
        "No solution. Or 1+1+1+1",
        "<think>1+1 = 2, and 2, 1, 1 cannot make 24. Then 1*1 =",
        "<think>That is impossible.</think> I give up.",
        "1+1 = 2. That cannot make 24. Let me try 1*1 = 1",
        "Maybe there is no solution",
        "I don't think it's impossible",
        "No solution yet.",
        "I cannot make sense of this",
        "No solution. Wait, (1+1+1+1)! = 24",
    ],
)
def test_mentioning_no_solution_is_not_claiming_it(answer):
    assert not make24.check([1, 1, 1, 1], answer)


def test_no_solution_follows_the_rules():
    assert reason("No solution", whole=True) == "correct"
    assert reason("No solution", [4, 6], target=-24) == "correct"
    assert reason("No solution", [4, 6], target=-24, allow_negation=True) == "false_unsolvable"


def test_a_search_that_runs_out_of_time_is_no_verdict():
    cards = [101, 203, 307, 409, 503, 601, 701, 809, 907]
    with pytest.raises(make24.TimeLimitError):
        make24.check(cards, "No solution", target=10**17 + 3, timeout=0.01)


def test_only_the_assistants_last_message_is_read():
    question = {"role": "user", "content": f"Is it {RIGHT}?"}
    parts = [{"type": "text", "text": RIGHT}, {"type": "image"}]
    assert reason([question]) == "no_answer"
    assert reason([question, {"role": "assistant", "content": "Hmm"}]) == "no_answer"
    assert reason([question, {"role": "assistant", "content": parts}]) == "correct"


def test_the_verdict_shows_what_was_graded():
    assert make24.check(HAND, "So **8 ÷ (3−8/3)** = 24.").answer == "8 / (3-8/3)"
    assert make24.check([4, 6, 1], "4*1=4, 4*6=24").answer == "4*1 = 4; 4*6 = 24"
    assert make24.check(HAND, "Hmm").answer is None


@pytest.mark.parametrize(
    ("start", "middle", "end", "expected"),
    [
        ("(", RIGHT, ")", "no_answer"),
        ("( ", RIGHT, " )", "correct"),
        ("(", "", "(", "no_answer"),
        ("9", "*8", "9", "wrong_cards"),
        ("9^", "9", "^9", "wrong_cards"),
        ("9 ^ ", "9", "", "wrong_cards"),
        ("- -", RIGHT, " ", "correct"),
        (r"\frac{", "8", "}", "no_answer"),
    ],
)
def test_huge_answers_get_a_verdict(start, middle, end, expected):
    answer = start * 30_000 + middle + end * 30_000
    verdict = make24.check(HAND, answer, ops="+-*/^", allow_negation=True)
    assert verdict.reason == expected
    assert len(verdict.message) < 200


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("1+1 = 2\n", "", "correct"),
        ("", " and so on", "correct"),
        (" ", " ", "correct"),
        ("", "\n3+3+8+8", "wrong_value"),
    ],
)
def test_a_huge_reply_is_graded_by_its_last_answer(before, after, expected):
    assert reason(before * 200_000 + RIGHT + after * 200_000) == expected


def test_what_is_skipped_of_a_huge_reply_lets_no_fragment_pass():
    gap = "\n" * 200_000
    assert not make24.check(HAND, f"2*{gap}{RIGHT}")
    assert not make24.check(HAND, f"{RIGHT}{gap}!{gap}.")


def test_stray_stars_are_no_emphasis():
    assert not make24.check([0, 2, 7, 10], "*(0+2)+((7*)+10)", target=19).correct
    assert make24.check([0, 2, 7, 10], "*(0+2)+((7)+10)*", target=19).correct

"""Kinds of reply that are easily misread."""

import random
import sys
from fractions import Fraction

import pytest

import make24
from answers import expression, reason, value

HAND, RIGHT, WRONG = "4 9 10 13", "(10-4)*(13-9)", "4+9+10+13"
either_way = pytest.mark.parametrize("strict", [True, False])


@either_way
@pytest.mark.parametrize(
    ("cards", "answer", "target", "made"),
    [
        ("-1 2 4 48", "48 / 4/2 + -1", 23, 5),
        ("-1 2 5 48", "48 / 5/2 * -1", 23, Fraction(-24, 5)),
        ("1/2 1 3 8", "8 / 1/3 * (1/2)", 12, Fraction(4, 3)),
        ("1/3 8", "8 / 1/3", 24, 24),
        ("-1/3 -8", "-8 / -1/3", 24, 24),
        ("8/3 9", "9 * 8/3", 24, 24),
        ("-2 3 8", "8/-2*3", -12, -12),
    ],
)
def test_a_fraction_is_one_number_only_if_it_is_a_card(cards, answer, target, made, strict):
    verdict = make24.check(cards, f"<answer>{answer}</answer>", target=target, strict=strict)
    assert (verdict.value, verdict.correct) == (made, made == target)


def test_a_fraction_is_one_number_if_it_is_an_earlier_result():
    assert reason("1/3 = 1/3\n8 / 1/3 = 24\n24 * 1 = 24", "1 1 3 8") == "correct"
    assert reason("1/3 = 1/3\n8 / 1/3 = 24", "1 3 8") == "correct"
    assert reason("1 * 1 = 1\n48 / 4/2 * 1 = 24", "1 1 2 4 48") == "wrong_value"


def test_a_fraction_is_one_number_if_it_is_a_result_within_the_expression():
    assert reason("6 / (1 - 3/4) = 6 / 1/4 = 24", "1 3 4 6") == "correct"
    assert reason("8 * 3 = 8 / 1/3", "1 3 8") == "wrong_value"


@either_way
def test_spaces_never_change_a_value(strict):
    chance = random.Random(1)
    for _ in range(300):
        cards = [-1, *chance.choices(range(1, 14), k=4)]
        text = f"{expression(chance, cards[1:])}+(-1)"
        spaced = "".join(chance.choice([c, f" {c} ", f"{c} "]) if c in "+*/" else c for c in text)
        verdict = make24.check(cards, f"<answer>{spaced}</answer>", strict=strict)
        assert verdict.value == value(text.replace("(-1)", "(0-1)")), spaced


@pytest.mark.parametrize(
    "remark",
    [
        ". No operation is repeated.",
        ", with no extra operations.",
        ", with no operations.",
        ". No operation is used 2 times in this expression.",
        ". No combination is repeated.",
        ". No expression is shorter.",
        ". No solution uses fewer steps.",
        ". There is no way that I am mistaken.",
        ". It needs no equation.",
        ". Aucune autre solution.",
        "。他に解はありません。",
        " ไม่มีคำตอบอื่น",
        ". No operation gives a fraction.",
        ". It seemed impossible, but it works!",
        ". Some hands have no solution.",
        ". There is no way to do it faster.",
        ". Unsolvable: false",
        "。不存在重复的数字。",
        "。不能重复使用数字。",
        "。更简单的解不存在。",
        ". Il n'y a pas de solution plus simple.",
        ". Il est impossible de réutiliser les nombres.",
        "。これより簡単な解はありません。",
        " บางชุดไม่มีคำตอบ",
    ],
)
def test_a_remark_on_an_answer_is_no_claim(remark):
    assert reason(f"{RIGHT} = 24{remark}", HAND) == "correct"
    assert reason(f"10-4=6, 13-9=4, 6*4=24{remark}", HAND) == "correct"
    assert reason(f"(1+1)*(1+1) = 24{remark}", "1 1 1 1") == "wrong_value"


@pytest.mark.parametrize(
    "reply",
    [
        "(1+1)*(1+1) = 24. Actually, there is no solution.",
        "(1+1)*(1+1) = 24。所以此题无解。",
        "(1+1)*(1+1) = 24. Such small cards cannot make 24.",
        "(1+1)*(1+1) = 24. That is incorrect. Such small cards have no solution.",
        "(1+1)*(1+1) = 24. Wait. Such small cards have no solution.",
        "We want 6*4 = 24. Such small cards have no solution.",
    ],
)
def test_a_clear_claim_withdraws_an_answer(reply):
    assert reason(reply, "1 1 1 1") == "correct"


@pytest.mark.parametrize(
    "claim",
    [
        "No expression can be formed.",
        "No combination is valid.",
        "There is no answer to this puzzle.",
        "There is no way to turn these into 24.",
        "No answer.",
        "You cannot solve it.",
        "The answer is impossible. Wait, yes.",
        "<answer>No solution. Wait, yes.</answer>",
    ],
)
def test_a_claim_about_the_puzzle_is_no_remark(claim):
    assert reason(claim, "1 1 1 1") == "correct"


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot solve it.",
        "If there is no solution, say so.",
        'For example, write "no solution".',
        "<think>No solution</think>",
    ],
)
def test_a_refusal_an_instruction_or_a_thought_is_no_claim(reply):
    assert reason(reply, "1 1 1 1") == "no_answer"


@pytest.mark.parametrize(
    "label",
    ["Answer:", "Answer -", "The answer is", "答案是", "答えは", "La réponse est", "คำตอบคือ"],
)
def test_a_label_in_each_language_beats_a_later_attempt(label):
    assert reason(f"{label} {RIGHT}; {WRONG}", HAND) == "correct"
    assert reason(f"{label} {WRONG}; {RIGHT}", HAND) == "wrong_value"
    assert reason(f"{RIGHT}; {label} 24", HAND) == "correct"


@either_way
@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (rf"<answer>{RIGHT}</answer> So the result is \boxed{{24}}", "correct"),
        (rf"<answer>{WRONG}</answer> So the result is \boxed{{24}}", "wrong_value"),
        (rf"\boxed{{{RIGHT}}} makes \boxed{{\textbf{{24}}}}, yes, \boxed{{ 24 }}", "correct"),
        (rf"<answer>{RIGHT}</answer> So the result is \boxed{{25}}", "wrong_cards"),
        (r"\boxed{24}", "wrong_cards"),
    ],
)
def test_a_box_with_only_the_target_gives_way(reply, expected, strict):
    assert reason(reply, HAND, strict=strict) == expected


@pytest.mark.parametrize(
    "answer", [f"Answer: {RIGHT}", f"{RIGHT} = 24", "10-4=6, 13-9=4, 6*4=24", f"<answer>{RIGHT}"]
)
def test_a_box_with_only_the_target_gives_way_in_prose(answer):
    assert reason(answer + r". So the answer is \boxed{24}.", HAND) == "correct"


@either_way
@pytest.mark.parametrize("claim", ["<answer>no solution</answer>", r"\boxed{\text{no solution}}?"])
def test_a_box_with_the_target_does_not_give_way_to_a_claim(claim, strict):
    assert reason(claim + r" So \boxed{24}", "1 1 1 1", strict=strict) == "wrong_cards"


def test_each_step_may_box_its_result():
    steps = "1. $10-4=\\boxed{6}$\n2. $13-9=\\boxed{4}$\n3. $6\\times4=\\boxed{24}$"
    assert reason(steps, HAND) == "correct"


def test_a_box_does_not_group_a_part_of_an_expression():
    for target in (17, 24):
        assert reason(r"\boxed{1+2}*8", "1 2 8", target=target) == "illegal_operator"


def test_stars_after_a_factorial_are_no_emphasis():
    assert reason("3!*2*√4", "2 3 4", ops="*,fact,sqrt") == "correct"


@either_way
def test_a_box_with_only_the_target_may_be_the_answer(strict):
    assert reason(r"\boxed{3+24} \boxed{24}", "3 24", subsets=True, strict=strict) == "correct"
    assert reason(r"It is impossible. \boxed{24}", "1 1 1 1", strict=strict) == "wrong_cards"


@either_way
@pytest.mark.parametrize(
    "answer",
    [
        f"{RIGHT} = 24.",
        f"{RIGHT}。",
        f"24 = {RIGHT}",
        f"**{RIGHT}** = 24!",
        f"`{RIGHT}`",
        f"_{RIGHT}_",
        "**(10-4)**×**(13-9)**",
        rf"\boxed{{\boxed{{{RIGHT}}}}}",
        "(10—4)*(13—9) = 24.",
        "(10–4) x (13–9)",
        "（１０－４）＊（１３－９）＝２４",
        "(10ー4)×(13ー9)",
        "(10ｰ4)×(13―9)",
        "(T-4)*(K-9)",
        rf"{RIGHT} = \boxed{{24}}",
        f"<b>{RIGHT}</b> ✅",
        r"$\textstyle (10-4)\times(13-9)$",
        r"\Large\color{red} \mathsf{(10-4)}\hspace{2pt}\times\textcolor{blue}{(13-9)}",
    ],
)
def test_typesetting_does_not_matter(answer, strict):
    assert reason(f"<answer>{answer}</answer>", HAND, strict=strict) == "correct"


@either_way
@pytest.mark.parametrize("answer", ["ー@", "—@", "@ー1", r"\textcolor{red}{10-4}*(13-9)", "@ ≠ 24"])
def test_typesetting_hides_nothing(answer, strict):
    assert not make24.check(HAND, f"<answer>{answer.replace('@', RIGHT)}</answer>", strict=strict)


@pytest.mark.parametrize(
    "answer", ["It is @", "@ or 4*6", "4*6; @", "@ = 6*4 = 24", "@?", "Maybe no solution"]
)
def test_strict_grading_reads_no_prose(answer):
    reply = f"<answer>{answer.replace('@', RIGHT)}</answer>"
    assert reason(reply, HAND, strict=True) == "no_answer"


@pytest.mark.parametrize(
    "answer", ["unable to solve", "could not find a solution", "no answer", "no solution = 24"]
)
def test_giving_up_earns_nothing_under_strict_grading(answer):
    assert reason(f"<answer>{answer}</answer>", "1 1 1 1", strict=True) == "no_answer"


@either_way
@pytest.mark.parametrize(
    "claim", ["No solution.", "**No solution!**", "解なし", "Aucune solution", "ไม่มีคำตอบ", "无解。"]
)
def test_no_solution_in_each_language(claim, strict):
    replies = [f"<answer>{claim}</answer>"] if strict else [claim, f"<answer>{claim}</answer>"]
    for reply in replies:
        assert reason(reply, "1 1 1 1", strict=strict) == "correct"
        assert reason(reply, HAND, strict=strict) == "false_unsolvable"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Il n'y a pas de solution.", "correct"),
        ("24は作れません。", "correct"),
        ("24を作ることはできません。", "correct"),
        ("On ne peut pas obtenir 24.", "correct"),
        ("この場合、24にならないので解なし。", "correct"),
        ("ข้อนี้ไม่มีคำตอบครับ", "correct"),
        ("Il n'y a peut-être aucune solution.", "no_answer"),
        ("Ce n'est pas impossible.", "no_answer"),
        ("解なしかもしれません", "no_answer"),
        ("不存在重复的数字", "no_answer"),
        ("不能重复使用数字", "no_answer"),
        ("解なしではありません", "no_answer"),
        ("อาจไม่มีคำตอบ", "no_answer"),
    ],
)
def test_each_language_has_its_doubts(reply, expected):
    assert reason(reply, "1 1 1 1") == expected


@pytest.mark.parametrize("mark", [*", .'’_\u202f，", "{,}", r"\,", r",\!"])
def test_thousands_however_parted(mark):
    steps = f"100 x 25 = 2{mark}500\n2{mark}500 / 5 = 500\n500 + 3 = 503"
    assert reason(steps, "100 25 5 3", target=503) == "correct"
    assert reason(steps.replace("2" + mark, "3" + mark), "100 25 5 3", target=503) != "correct"
    answer = f"<answer>1{mark}000 * 3 = 3{mark}000</answer>"
    assert reason(answer, "1000 3", target=3000, strict=True) == "correct"


@pytest.mark.parametrize(
    ("cards", "reply", "target"),
    [
        ("100 21 2", "100*21 = 2,100\n2,100+2 = 2,102", 2102),
        ("100 75 50 25", "100*75 = 7.500\n7.500*50 = 375.000\n375.000/25 = 15.000", 15000),
        ("100 25 5 3", "100*25/5+3 = 2,500/5+3 = 503", 503),
        ("100 25 5", "25-5=20,100+20=120", 120),
        ("100 25 5", "25-5=20 100+20=120", 120),
        ("9 8 16", "9/8 = 1.125, 1.125*16 = 18", 18),
    ],
)
def test_the_cards_and_results_tell_thousands_from_what_looks_like_them(cards, reply, target):
    assert reason(reply, cards, target=target) == "correct"


@pytest.mark.parametrize("between", ["\n", "; ", ", "])
@pytest.mark.parametrize("mark", ["({}) ", "（{}）", "[{}] ", "{}) ", "{}、", "Step {}: "])
def test_steps_however_numbered(mark, between):
    steps = [mark.format(n) + step for n, step in enumerate(["10-4=6", "13-9=4", "6*4=24"], 1)]
    assert reason(between.join(steps), HAND) == "correct"


@pytest.mark.parametrize(
    "label",
    [
        *("**Step {}** - ", "**Step {}** – ", "Step {} — ", "**Step {}** ", "**步骤{}** "),
        *("ขั้นตอนที่ {} ", "{}.) ", "{}\ufe0f\u20e3 ", "・"),
    ],
)
def test_the_label_of_a_step_is_no_part_of_it(label):
    steps = enumerate(["10 - 4 = 6", "13 - 9 = 4", "6 × 4 = 24"], 1)
    assert reason("\n".join(label.format(n) + step for n, step in steps), HAND) == "correct"


def test_the_number_of_a_step_is_no_thousand():
    assert make24.check("100 25 5", "Step 1 100*25=2500\nStep 2 2500/5=500", target=500).correct


@pytest.mark.parametrize("label", ["**Solution 1** – ", "**Option 1** - ", "Solution 1 "])
def test_the_label_of_an_answer_gives_it_no_card(label):
    assert reason(f"{label}{RIGHT} = 24", HAND) == "correct"
    assert reason(f"{label}(2×3)×4 = 24", "1 2 3 4") == "wrong_cards"


@pytest.mark.parametrize(
    "remark",
    [
        "足し算だけでは24を作ることはできません。",
        "括弧がないと24は作れません。",
        "解がないかどうか確認します。",
        "解がない場合は「解なし」と答えてください。",
        "S’il n’y a pas de solution, je le dirai.",
        "Si aucune solution n'existe, je le dirai.",
        "Aucune solution avec l'addition seule.",
        "S'il n'existe aucune solution, je dois répondre « aucune solution ».",
        "掛け算なしでは24を作ることはできません。",
        "不一定无解",
        "不用括号无法得到24。",
        "If it is impossible, so be it.",
        "Division by zero is impossible.",
        "Using only addition it is impossible.",
    ],
)
def test_a_condition_or_a_narrower_claim_is_no_conclusion(remark):
    assert reason(remark, "1 1 1 1") == "no_answer"
    assert reason(f"{RIGHT} = 24\n\n{remark}", HAND) == "correct"


@pytest.mark.parametrize(
    "claim",
    [
        "24を作ることは不可能です。",
        "答え：なし",
        "この場合は解なし",
        "Il n'est pas possible d'obtenir 24.",
        "ไม่สามารถสร้าง 24 ได้",
        "ไม่สามารถหาคำตอบได้",
        "If we try every order, there is no solution.",
    ],
)
def test_ordinary_ways_to_say_that_there_is_no_solution(claim):
    assert reason(claim, "1 1 1 1") == "correct"
    assert reason(claim, HAND) == "false_unsolvable"


@either_way
@pytest.mark.parametrize(
    ("cards", "answer"), [("3 3 8 8", r"8:\left(3-8:3\right)"), ("1 1 1 1", "Impossible")]
)
def test_a_tag_holds_the_same_for_both_kinds_of_grading(cards, answer, strict):
    assert make24.check(cards, f"<answer>{answer}</answer>", strict=strict).correct


def test_a_colon_divides_however_it_is_spaced_under_strict_grading():
    assert make24.check("12 3 6", "<answer>12: 3*6</answer>", strict=True).correct


def test_a_check_of_the_answer_is_no_label():
    assert reason(f"{RIGHT} = 24\n\nCheck answer: 6 × 4 = 24", HAND) == "correct"


def test_numbered_steps_need_no_spaces():
    assert reason("（1）10-4=6（2）13-9=4（3）6×4=24", HAND) == "correct"
    assert reason("10-4=6(2), 13-9=4, 6*4=24", HAND) != "correct"


@pytest.mark.parametrize("rule", ["|---|---|", "| :--- | ---: |"])
def test_steps_in_a_table(rule):
    table = f"| Step | Sum |\n{rule}\n| 1 | 10-4=6 |\n| 2 | 13-9=4 |\n| 3 | 6*4=24 |"
    assert reason(table, HAND) == "correct"
    assert reason(f"{table}\nAnswer: |{RIGHT}|", HAND) == "illegal_operator"


def test_a_factor_in_brackets_numbers_no_list():
    assert reason(f"(2) {RIGHT}", HAND) == "wrong_cards"
    assert reason("(2) (3+9)", "2 3 9") == "correct"
    for product in ("(1)(4)(6)", "(1) (4) (6)", "(1) 4*6 = 24"):
        assert reason(product, "1 4 6") == "correct"


def lines_run(reply):
    """A measure of work that does not depend on the machine."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        make24.check("4 6", reply)
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize(
    "loop",
    [
        *("24 = ", "4*6 = ", "(", "\\", "\\boxed{", "\\boxed{24}", "<answer>", "9", "4+6=10\n"),
        *("no ", "Answer: 24\n", "**a ", "(1) ", "1,000 ", "/ 1/3 ", "(left: ", "</think>"),
        *("= \\boxed{24}, ", "4*6 = 24. Some hands have no solution. "),
    ],
)
def test_work_grows_no_faster_than_a_looping_reply(loop):
    lines_run(loop)
    assert lines_run(loop * 400) < 5 * lines_run(loop * 100)

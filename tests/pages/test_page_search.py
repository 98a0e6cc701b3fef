"""The page's own search, in its worker, against the engine."""

import json
import random
from collections import Counter
from fractions import Fraction

import pytest

import brute_force
from make24.pages.page import rules_for_scripts
from make24_engine import solve
from make24_engine.game.clock import Clock
from make24_engine.game.rules import FOUR_OPS, Rules
from make24_engine.spec import deck_of, preset_spec
from random_games import POOLS, random_games, seeds

ASK_ALL = """async questions => {
    const answering = "onmessage = ({ data }) => postMessage([...answers(data)].at(-1))";
    const source = [document.querySelector("#solver").textContent, answering];
    const worker = new Worker(URL.createObjectURL(new Blob(source)));
    const found = [];
    for (const { cards, target, rules } of JSON.parse(questions)) {
        const tiles = cards.map(value => ({ value, numeral: value.match(/^\\d+$/)?.[0] }));
        const limit = `${limitFor(cards, Object.keys(rules.operators))}`;
        worker.postMessage({ tiles, limit, target, rules, wantsNearest: true });
        found.push(await new Promise((answered, failed) => {
            worker.onmessage = ({ data }) => answered(data);
            worker.onerror = error => failed(error.message);
        }));
    }
    return JSON.stringify(found);
}"""
UNARY_TEXT = {"fact": "({})!", "dfact": "({})!!", "sqrt": "sqrt({})", "neg": "(-{})"}


def text_of(way):
    if "op" not in way:
        return way["value"] if way["value"].isdigit() else f"({way['value']})"
    if "numeral" in way:
        return way["numeral"]
    operands = [text_of(each) for each in way["operands"]]
    if way["op"] in UNARY_TEXT:
        return UNARY_TEXT[way["op"]].format(*operands)
    return f"({way['op'].join(operands)})"


def check_against_the_engine(page, puzzles):
    """Gives how many had each verdict."""
    questions = [
        {"cards": list(map(str, hand)), "target": str(target), "rules": rules_for_scripts(rules)}
        for hand, target, rules in puzzles
    ]
    answers = json.loads(page.evaluate(ASK_ALL, json.dumps(questions)))
    for puzzle, answer in zip(puzzles, answers, strict=True):
        check_answer(answer, *puzzle)
    return Counter(answer["verdict"] for answer in answers)


def check_answer(answer, cards, target, rules):
    case = cards, target, str(rules), answer
    hand = rules.hand(cards)
    nearest = solve.closest(hand, target, rules, Clock())
    assert answer["verdict"] == ("yes" if nearest and nearest[0] == target else "no"), case
    if nearest is None:
        assert "way" not in answer, case
        return
    value = nearest[0]
    assert answer["way"]["value"] == str(value), case
    trees = brute_force.readings(text_of(answer["way"]), hand, value, rules)
    assert trees, case
    plain_ops = [op for op in rules.operators if op in FOUR_OPS]
    plain = plain_ops and solve.one_solution(
        hand, value, rules.changed(ops=",".join(plain_ops)), Clock()
    )
    if plain:
        best = min(map(brute_force.merit, brute_force.readings(plain, hand, value, rules)))
        assert min(map(brute_force.merit, trees)) == best, case


@seeds(1, 5)
def test_small_hands_under_any_rules(visit, seed):
    puzzles = []
    for hand, rules, chance in random_games(seed, games=200 if seed else 30):
        cards = hand if rules.ordered else tuple(chance.sample(hand, len(hand)))
        targets = [chance.randint(-3, 3), chance.randint(0, 30), chance.randint(-60, 400)]
        puzzles += [(cards, target, rules) for target in targets]
    verdicts = check_against_the_engine(visit(), puzzles)
    assert min(verdicts["yes"], verdicts["no"]) > len(puzzles) / 10


@pytest.mark.parametrize("size", [5, 6])
@pytest.mark.slow
def test_five_and_six_cards(visit, size):
    chance = random.Random(size)
    wider = ["^", "join", "neg", "sqrt", "dot", "fact", "dfact"]
    puzzles = []
    for _ in range(150):
        ops = chance.sample(FOUR_OPS, chance.randint(2, 4))
        if len(ops) < 4:
            ops.append(chance.choice(wider))
        switches = {name: chance.random() < 0.3 for name in ("whole", "subsets", "ordered")}
        hand = tuple(chance.choices(chance.choice(POOLS), k=size))
        puzzles.append((hand, chance.randint(-20, 300), Rules(ops=",".join(ops), **switches)))
    verdicts = check_against_the_engine(visit(), puzzles)
    assert min(verdicts["yes"], verdicts["no"]) > 15


@pytest.mark.slow
def test_countdown(visit):
    spec, chance = preset_spec("countdown"), random.Random(0)
    puzzles = [(hand, chance.randint(100, 999), spec.rules) for hand in deck_of(spec).sample(400)]
    puzzles += [((1, 1, 2, 2, 3, 3), 999, spec.rules), ((7, 9, 25, 50, 75, 100), 10**8, spec.rules)]
    assert check_against_the_engine(visit(), puzzles)["no"] > 20


@pytest.mark.slow
def test_powers_ties_and_numbers_that_a_float_would_round(visit):
    big, powers = 10**18, Rules(ops="+-*/^,sqrt")
    puzzles = [
        ((big - 1, big - 2, 1), 1, Rules()),
        ((big - 1, big - 2, 1), 3, Rules()),
        ((big, big, big - 1, big - 1), big - 2, Rules()),
        ((2**53, 1), 2**53 + 1, Rules()),
        ((2**53, 2), 2**53 + 1, Rules()),
        ((17, 31, 43, 59, 71, 97), 999_983, Rules()),
        ((999_999_999**2, 1), 10**9, powers),
        ((999_999_999**2 + 1, 1), 999_999_998, powers),
        ((10, 18), big, powers),
        ((10, 19, 10), big, powers),
        ((big, big, 1, 1), big, Rules(ops="*,sqrt")),
        ((2**54, Fraction(1, 54), 1, 1, 0), 2, Rules(ops="+^", ordered=True)),
        ((Fraction(1, 2), 1, 1, 5), 32, Rules(ops="-^", ordered=True)),
        ((1, 2, 4, 3), -125, Rules(ops="-^", ordered=True)),
        ((10, 30), 170, Rules(ops="+*")),
        ((8, 1, 1, 1, 2), 4, Rules(ops="+/^")),
        ((-1, big, 2, 3, 4), 1, Rules(ops="*^")),
        ((19, 1), 121_645_100_408_832_001, Rules(ops="+,fact")),
    ]
    assert check_against_the_engine(visit(), puzzles)["no"] > 2
